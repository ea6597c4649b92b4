"""Challenge tests in Ruby."""

from iffgate.gather.challenge.style import ChallengeStyle

STYLE = ChallengeStyle(
    guide="Put each Ruby file in the folder of the nearby test file, and name it as that file is named: "
    "challenge_N_spec.rb, challenge_N_test.rb or test_challenge_N.rb. Give a test class a name with N in it.",
    file_name=r"(^|/)(\w+_(spec|test)|test_(?!helper)\w+)\.rb$",
    home_folders=(".gem/ruby", ".local/share/gem/ruby"),
    folder_variables=("GEM_HOME",),
)
