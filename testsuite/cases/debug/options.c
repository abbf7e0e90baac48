// The last level wins, and a version alone asks for everything.
// RUN: units() { %vcc "$@" -c %s -o %t.o && llvm-dwarfdump --verify --quiet %t.o && llvm-dwarfdump %t.o; }
// RUN: for flags in -g -g2 -g3 -ggdb -ggdb3 -gdwarf -gdwarf-5 "-g0 -g" "-g1 -g" "-g -gno-column-info"; do \
// RUN:   units $flags | FileCheck %s --check-prefixes=FIVE,FULL || exit; done
// RUN: units -gdwarf-4 -g | FileCheck %s --check-prefixes=FOUR,FULL
// RUN: for flags in -g1 -gline-tables-only -ggdb1 "-g -g1"; do \
// RUN:   units $flags | FileCheck %s --check-prefixes=FIVE,LINES --implicit-check-not=DW_TAG_variable || exit; done
// RUN: %vcc -c %s -o plain.o && %vcc -g -g0 -c %s -o none.o && cmp plain.o none.o
// FIVE: version = 0x0005
// FOUR: version = 0x0004
// FULL: DW_AT_name ("file")
// FULL: DW_AT_name ("parameter")
// LINES: DW_AT_name ("identity")

// RUN: not %vcc -gdwarf-2 -c %s 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: error: {{.*}}-gdwarf-
// RUN: not %vcc -g -gsplit-dwarf -c %s 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT: error: unsupported option '-gsplit-dwarf'
// RUN: not %vcc -ffile-prefix-map=alone -c %s 2>&1 | FileCheck %s --check-prefix=MAP
// MAP: error: invalid argument 'alone' to -ffile-prefix-map

// With the prefix mapped, the folder leaves no trace.
// RUN: for folder in one 'other folder'; do mkdir "$folder" && cp %s "$folder"/a.c && \
// RUN:   (cd "$folder" && for kind in c S; do %vcc -g -ffile-prefix-map="$PWD"=/src -$kind "$PWD"/a.c; done) || exit; done
// RUN: cmp one/a.o other*/a.o && cmp one/a.s other*/a.s
// RUN: paths() { %vcc -g "$@" -c "$PWD"/one/a.c -o %t.o && llvm-dwarfdump %t.o && llvm-readelf -p .rodata.str1.1 %t.o; }
// RUN: paths -ffile-prefix-map="$PWD"=/first -ffile-prefix-map="$PWD"/one=/last | FileCheck %s --check-prefix=BOTH
// BOTH: DW_AT_name ("/last/a.c")
// BOTH-NEXT: DW_AT_comp_dir ("/first")
// BOTH: ] /last/a.c
// RUN: paths -fdebug-prefix-map="$PWD"=/debug -fmacro-prefix-map="$PWD"=/macro -fdebug-compilation-dir . \
// RUN:   | FileCheck %s --check-prefix=APART
// APART: DW_AT_name ("/debug/one/a.c")
// APART-NEXT: DW_AT_comp_dir (".")
// APART: ] /macro/one/a.c

// A unit with no code, or with nothing at all, is still valid.
// RUN: for text in '' 'int object;' 'void f(void) { __builtin_unreachable(); }'; do echo "$text" > small.c && \
// RUN:   %vcc -g -O2 -c small.c && llvm-dwarfdump --verify --quiet small.o && \
// RUN:   %vcc -g -O2 -S small.c && as small.s -o small.o && llvm-dwarfdump --verify --quiet small.o || exit; done

const char *file = __FILE__;
int identity(int parameter) { return parameter; }
