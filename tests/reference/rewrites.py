"""Changes to C++ source that leave its meaning alone."""

import re

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w]+|->|::|\s+|.""", re.S)
_TYPES = {"auto", "bool", "char", "double", "float", "half", "int", "long", "short", "size_t", "unsigned"}
_VECTOR_OR_SIZED = re.compile(r"u?(char|short|int|float|double)[234]|u?int\d+_t|__half2?")
_BETWEEN = {"*", "&", "const", "volatile", "__restrict__"}


def _tokens(source: str) -> list[str]:
    return [" " if token[:2] in ("//", "/*") else token for token in _TOKEN.findall(source)]


def on_one_line(source: str) -> str:
    """Only the preprocessor's lines stay apart."""
    directives, code = [], []
    for line in "".join(_tokens(source.replace("\\\n", " "))).splitlines():
        if pragma := re.match(r"\s*#pragma (.*)", line):
            code.append(f'_Pragma("{pragma[1].strip()}")')
        else:
            (directives if line.lstrip().startswith("#") else code).append(line.strip())
    return "\n".join([*directives, " ".join(filter(None, code))]) + "\n"


def renamed(source: str) -> str:
    """Parameters and variables of built-in types get names that say nothing, and that sort the other way."""
    tokens = _TOKEN.findall(source)
    words = [token for token in _tokens(source) if not token.isspace() and token not in _BETWEEN]
    declared = {
        name
        for kind, name, after in zip(words, words[1:], words[2:], strict=False)
        if (kind in _TYPES or _VECTOR_OR_SIZED.fullmatch(kind)) and after in set("=;,)[")
        if name.isidentifier() and name not in _TYPES
    }
    members = {name for before, name in zip(words, words[1:], strict=False) if before in (".", "->", "::")}
    included = set(re.findall(r"\w+", " ".join(re.findall(r"#include.*", source))))
    names = sorted(declared - members - included, reverse=True)
    new = {name: f"q{number:03}" for number, name in enumerate(names)}
    return "".join(new.get(token, token) for token in tokens)
