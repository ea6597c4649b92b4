import click

from iffgate.render import show, wants_colour
from iffgate.util.log import log


@click.command("demo")
def command() -> int:
    """Show the four verdicts on a small real repository.

    It works offline, in a temporary folder, and really runs the tests.
    """
    from iffgate.cli._demo_changes import SCENES, play

    log.print_to_terminal("WARNING")
    for number, (scene, result) in enumerate(play(), 1):
        heading = f"── {number} of {len(SCENES)}. {scene.story} ".ljust(80, "─")
        click.echo(click.style(heading, bold=True) + "\n", color=wants_colour())
        if scene.remark:
            print(f"{scene.remark}\n")
        show(result, "text")
        print()
    print("Now on your own work: `iffgate check --run`. To set it up on GitHub: `iffgate init`.")
    return 0
