"""Reads the ABI facts of C headers with libclang: one line of text per named thing."""

import ctypes
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import]
from clang.cindex import (  # type: ignore[import]
    Cursor,
    CursorKind,
    StorageClass,
    TranslationUnit,
    Type,
    TypeKind,
)

Facts = dict[str, str]
Fact = tuple[str, str]

UNNAMED = re.compile(r"[\w:]*\((?:unnamed|anonymous)[^)]*\)")
PROBE = "probe_"


class Headers:
    """Headers of one include folder, compiled together."""

    def __init__(self, root: Path, names: Iterable[str], flags: list[str]) -> None:
        self._root = root
        self._source = "".join(f"#include <{name}>\n" for name in names)
        self._flags = ["-std=gnu11", "-ferror-limit=0", f"-I{root}", *flags]
        self._unit = self._parse(self._source)
        errors = [str(d) for d in self._unit.diagnostics if d.severity >= d.Error]
        if errors:
            raise SystemExit("\n".join(errors))

    def declarations(self) -> Facts:
        """Types, fields, enumerators, functions and variables."""
        return dict(fact for cursor in self._own_cursors() for fact in describe(cursor))

    def macro_names(self) -> set[str]:
        """The macros that could be constants."""
        return {
            cursor.spelling
            for cursor in self._own_cursors()
            if cursor.kind == CursorKind.MACRO_DEFINITION and may_be_constant(cursor)
        }

    def constants(self, names: Iterable[str]) -> Facts:
        """The values of those macros that are numbers, strings or fixed pointers."""
        probes = "".join(
            f"#ifdef {name}\n"
            f"void try_{name}(void) {{ const __auto_type {PROBE}{name} = {name}; }}\n"
            f"void try_as_number_{name}(void) {{ const long {PROBE}{name} = (long)({name}); }}\n"
            "#endif\n"
            for name in names
        )
        facts: Facts = {}
        for function in self._parse(self._source + probes).cursor.get_children():
            if function.kind == CursorKind.FUNCTION_DECL and function.spelling.startswith("try_"):
                for probe in function.walk_preorder():
                    if probe.kind == CursorKind.VAR_DECL and (value := evaluate(probe)):
                        facts.setdefault(probe.spelling.removeprefix(PROBE), value)
        return facts

    def _parse(self, source: str) -> TranslationUnit:
        return TranslationUnit.from_source(
            "all.c",
            self._flags,
            unsaved_files=[("all.c", source)],
            options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
        )

    def _own_cursors(self) -> Iterator[Cursor]:
        for cursor in self._unit.cursor.get_children():
            file = cursor.location.file
            if file is not None and file.name.startswith(str(self._root)):
                yield cursor


def spell(type_: Type) -> str:
    """A type without its typedefs, and without the source positions of unnamed parts."""
    return UNNAMED.sub("<unnamed>", type_.get_canonical().spelling)


def describe(cursor: Cursor) -> Iterator[Fact]:
    match cursor.kind:
        case CursorKind.STRUCT_DECL | CursorKind.UNION_DECL if cursor.is_definition():
            yield from describe_record(spell(cursor.type), cursor.type)
        case CursorKind.ENUM_DECL:
            yield from describe_enum(cursor)
        case CursorKind.TYPEDEF_DECL:
            underlying = cursor.underlying_typedef_type
            yield f"typedef {cursor.spelling}", spell(underlying)
        case CursorKind.FUNCTION_DECL | CursorKind.VAR_DECL:
            linkage = "static " if cursor.storage_class == StorageClass.STATIC else ""
            yield cursor.spelling, linkage + spell(cursor.type)


def describe_enum(cursor: Cursor) -> Iterator[Fact]:
    if "<unnamed>" not in (name := spell(cursor.type)):
        yield name, f"{cursor.type.get_size()} bytes"
    for child in cursor.get_children():
        if child.kind == CursorKind.ENUM_CONSTANT_DECL:
            yield child.spelling, str(child.enum_value)


def describe_record(name: str, record: Type) -> Iterator[Fact]:
    yield name, f"{record.get_size()} bytes, aligned to {record.get_align()}"
    yield from describe_fields(name, record, 0)


def describe_fields(path: str, record: Type, base_bits: int) -> Iterator[Fact]:
    for field in record.get_fields():
        bits = base_bits + field.get_field_offsetof()
        name = f"{path}.{field.spelling}" if field.spelling else path
        member = field.type.get_canonical()
        if field.is_bitfield():
            yield name, f"{field.get_bitfield_width()} bits at bit {bits}"
        elif field.spelling:
            yield name, f"{spell(member)} at {bits // 8}"
        while member.kind == TypeKind.CONSTANTARRAY:
            member = member.element_type
        if member.kind == TypeKind.RECORD and "<unnamed>" in spell(member):
            yield from describe_fields(name, member, bits)


def may_be_constant(macro: Cursor) -> bool:
    name, *body = macro.get_tokens()
    has_parameters = bool(body) and body[0].extent.start.offset == name.extent.end.offset
    is_expression = not {"{", "}", ";"} & {token.spelling for token in body}
    return bool(body) and is_expression and not has_parameters


def evaluate(variable: Cursor) -> str | None:
    """The value of a constant's initialiser. The Python bindings lack this part of libclang."""

    def call(function: str, result: type | None, argument: object) -> Any:
        entry = getattr(cindex.conf.lib, function)
        entry.restype = result
        return entry(argument)

    handle = ctypes.c_void_p(call("clang_Cursor_Evaluate", ctypes.c_void_p, variable))
    if not handle:
        return None
    readers: dict[int, tuple[str, type]] = {  # By CXEvalResultKind.
        1: ("clang_EvalResult_getAsLongLong", ctypes.c_longlong),
        2: ("clang_EvalResult_getAsDouble", ctypes.c_double),
        4: ("clang_EvalResult_getAsStr", ctypes.c_char_p),
    }
    reader = readers.get(call("clang_EvalResult_getKind", ctypes.c_int, handle))
    value = repr(call(reader[0], reader[1], handle)) if reader else None
    call("clang_EvalResult_dispose", None, handle)
    return value
