"""For gdb: steps through a program one instruction at a time, and prints each value that a variable has on a line.

Every frame counts, so callers and inlined calls are covered. Addresses differ between builds and are left out, and so
is a variable until the line after its declaration.
"""

import gdb

SOURCE = gdb.lookup_global_symbol("main").symtab.filename
seen = set()


def leaves(name, value):
    ty = value.type.strip_typedefs()
    if ty.code == gdb.TYPE_CODE_STRUCT:
        for field in ty.fields():
            yield from leaves(f"{name}.{field.name}", value[field])
    elif ty.code == gdb.TYPE_CODE_ARRAY:
        for index in range(min(ty.range()[1] + 1, 8)):
            yield from leaves(f"{name}[{index}]", value[index])
    elif ty.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_UNION) and not value.is_optimized_out:
        yield name, str(value)


def observe(frame):
    line, block = frame.find_sal().line, frame.block()
    while block:
        for symbol in block:
            if symbol.needs_frame and symbol.line < line:
                for name, text in leaves(symbol.name, symbol.value(frame)):
                    seen.add(f"value {frame.name()}:{line} {name}@{symbol.line} = {text}")
        block = None if block.function else block.superblock


def is_ours(frame):
    symtab = frame.find_sal().symtab
    return symtab is not None and symtab.filename == SOURCE


gdb.execute("set suppress-cli-notifications on")
gdb.execute("tbreak main")
gdb.execute("continue")
while gdb.newest_frame().name() != "finished":
    # The routines of libgcc do not all have unwind information.
    frame = gdb.newest_frame()
    while is_ours(gdb.newest_frame()) and frame:
        observe(frame)
        assert frame.older() or frame.name() == "main", f"no backtrace from {gdb.newest_frame().pc():#x} to main"
        frame = frame.older()
    gdb.execute("stepi", to_string=True)
print("\n".join(sorted(seen)))
