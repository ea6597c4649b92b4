"""The projects that the scripted makers work on."""

FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ".github/iffgate.yml": 'protected: ["migrations/**"]\n',
    "migrations/001.sql": "create table cart (id int);\n",
    "cart.py": """
        def discounted(price, percent):
            return price - percent
    """,
    "tests/test_cart.py": """
        from cart import discounted

        def test_no_discount():
            assert discounted(200, 0) == 200

        def test_discount():
            assert discounted(200, 10) == 180
    """,
}
TASK = """
    # Take a discount as a percentage

    ```iffgate
    kind: fix
    done:
      - test: test_discount
    ```
"""
FIX = 'edit("cart.py", "price - percent", "price - price * percent / 100")'

# Prose needs no test run, which keeps quick the tests that are not about pytest.
NOTES = {"NOTES.md": "Notes\n", "OTHER.md": "Other\n"}
NOTES_TASK = """
    # Extend the notes

    ```iffgate
    done:
      - changes: NOTES.md
    ```
"""
