// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s --check-prefix=EXECUTABLE
// RUN: %vcc --target=aarch64-linux-gnu -O2 -fPIC -S -o - %s | FileCheck %s --check-prefix=SHARED
// RUN: %execute-aarch64 -fPIC -DDEFINE_OTHER %s
_Thread_local int own[4] = {1, 2, 3, 4};
extern _Thread_local int other;
#ifdef DEFINE_OTHER
_Thread_local int other = 40;
#endif

// EXECUTABLE-DAG: :tprel_hi12:own
// EXECUTABLE-DAG: :gottprel:other
// SHARED-DAG: .tlsdesccall own
// SHARED-DAG: .tlsdesccall other
__attribute__((noinline)) int sum(int a, int b) { return a + own[2] + other + b; }

int main(void) { return sum(100, 200) != 343; }
