"""Gemfiles, gemspecs and Ruby's `require`."""

import re

from iffgate.core.dependencies import Packages

_GEM = re.compile(
    r"""(?m)^[ \t]*(?:gem|\w+\.add_(?:runtime_|development_)?dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>]"""
    r"""(?:\.freeze)?(?:, *\[?["']([^"'\n]+))?"""
)
_STANDARD_LIBRARY = re.compile(
    r"\..*|abbrev|base64|benchmark|bigdecimal|bundler|cgi|continuation|coverage|csv|date|delegate|digest|drb|English"
    r"|erb|etc|expect|fcntl|fiber|fiddle|fileutils|find|forwardable|getoptlong|io|ipaddr|irb|json|logger|minitest|mkmf"
    r"|monitor|mutex_m|net|nkf|objspace|observer|open3|open-uri|openssl|optparse|ostruct|pathname|pp|prettyprint|prism"
    r"|pstore|psych|pty|rake|random|rbconfig|rdoc|readline|reline|resolv|ripper|rubygems|securerandom|set|shellwords"
    r"|singleton|socket|stringio|strscan|syslog|tempfile|test|thread|time|timeout|tmpdir|tsort|un|uri|weakref|yaml|zlib"
)


def _package_of(module: str) -> str:
    top = module.partition("/")[0]
    return "" if _STANDARD_LIBRARY.fullmatch(top) else top


def _shadowed_by(path: str) -> str:
    found = re.fullmatch(r"(?:lib|spec|test)/(\w+)\.rb", path)
    return found[1] if found else ""


PACKAGES = Packages(
    read_manifest=lambda name, text: dict(_GEM.findall(text)),
    package_of=_package_of,
    # `active_support` comes from the gem `activesupport`.
    search_word=lambda package: package.partition("_")[0],
    also_declared_in=r"Gemfile\.lock | gems\.locked",
    local_source=r"""(?m:^)[ \t]*gem[ (]+["']([\w.-]+)["'][^\n]*?\bpath(?::|\ *=>)\ *["']([^"']+)""",
    shadowed_by=_shadowed_by,
    import_statement=r"""require[ (]+["']""",
)
