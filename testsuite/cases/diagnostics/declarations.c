// Constraints on declarations.
// RUN: %clang_cc1 -fsyntax-only -verify %s
int twice = 1; // expected-note {{previous definition is here}}
int twice = 2; // expected-error {{redefinition of 'twice'}}
int changes; // expected-note {{previous declaration is here}}
long changes; // expected-error {{redefinition of 'changes' with a different type: 'long' vs 'int'}}
int function(int); // expected-note {{previous declaration is here}}
int function(char *); // expected-error {{conflicting types for 'function'}}
int later_static(void); // expected-note {{previous declaration is here}}
static int later_static(void); // expected-error {{static declaration of 'later_static' follows non-static declaration}}
static int hidden; // expected-note {{previous declaration is here}}
int hidden; // expected-error {{non-static declaration of 'hidden' follows static declaration}}
typedef int Alias; // expected-note {{previous definition is here}}
typedef long Alias; // expected-error {{typedef redefinition with different types}}
int Alias2; // expected-note {{previous definition is here}}
typedef int Alias2; // expected-error {{redefinition of 'Alias2' as different kind of symbol}}
void defined(void) {} // expected-note {{previous definition is here}}
void defined(void) {} // expected-error {{redefinition of 'defined'}}
long char mixed; // expected-error {{'long char' is invalid}}
unsigned float unsigned_float; // expected-error {{'float' cannot be signed or unsigned}}
static extern int two_classes; // expected-error {{cannot combine with previous 'static' declaration specifier}}
register int in_register; // expected-error {{illegal storage class on file-scoped variable}}
inline int not_a_function; // expected-error {{'inline' can only appear on functions}}
int restrict not_a_pointer; // expected-error {{restrict requires a pointer or reference}}
int negative[-1]; // expected-error {{'negative' declared as an array with a negative size}}
int fractional[1.5]; // expected-error {{size of array has non-integer type 'double'}}
int variable[twice]; // expected-error {{variable length array declaration not allowed at file scope}}
void voids[2]; // expected-error {{array has incomplete element type 'void'}}
int functions[2](void); // expected-error {{'functions' declared as array of functions of type 'int (void)'}}
int returns_array(void)[2]; // expected-error {{function cannot return array type 'int[2]'}}
int two_voids(void, int); // expected-error {{'void' must be the first and only parameter if specified}}
int same_names(int a, int a); // expected-error {{redefinition of parameter 'a'}}
int static_parameter(static int a); // expected-error {{invalid storage class specifier in function declarator}}
struct Unknown never_completed; // expected-error {{tentative definition has type 'struct Unknown' that is never completed}}
struct Unknown initialised = {1}; // expected-error {{variable has incomplete type 'struct Unknown'}}
int open_array[]; // expected-warning {{tentative array definition assumed to have one element}}
extern int with_value = 1; // expected-warning {{'extern' variable has an initializer}}
int not_constant = twice; // expected-error {{initializer element is not a compile-time constant}}
_Static_assert(sizeof(int) == 2, "int is narrow"); // expected-error {{static assertion failed: int is narrow}}
_Alignas(3) int oddly_aligned; // expected-error {{requested alignment is not a power of 2}}
_Alignas(1) int under_aligned; // expected-error {{requested alignment is less than minimum alignment of 4 for type 'int'}}
_Atomic(int[2]) atomic_array; // expected-error {{_Atomic cannot be applied to array type 'int[2]'}}
_Thread_local int per_thread;
int *per_thread_address = &per_thread; // expected-error {{initializer element is not a compile-time constant}}
untyped; // expected-error {{type specifier missing, defaults to 'int'}}
_Noreturn int not_noreturn; // expected-error {{'_Noreturn' can only appear on functions}}
constexpr_like(void); // expected-error {{type specifier missing, defaults to 'int'}}
int; // expected-warning {{declaration does not declare anything}}
const const int doubly = 1; // expected-warning {{duplicate 'const' declaration specifier}}
int outside[static 2]; // expected-error {{'static' used in array declarator outside of function prototype}}
void inner_static(int a[2][static 2]); // expected-error {{'static' used in non-outermost array type derivation}}
int old_names(a, b); // expected-error {{a parameter list without types is only allowed in a function definition}}
typedef int initialised_typedef = 1; // expected-error {{illegal initializer (only variables can be initialized)}}
typedef _Alignas(8) int aligned_typedef; // expected-error {{'_Alignas' attribute only applies to variables and fields}}

void block(int parameter) { // expected-note {{previous definition is here}}
  int parameter; // expected-error {{redefinition of 'parameter'}}
  int local, local; // expected-error {{redefinition of 'local'}} expected-note {{previous definition is here}}
  extern int linked = 1; // expected-error {{declaration of block scope identifier with linkage cannot have an initializer}}
  static int function_here(void); // expected-error {{function declared in block scope cannot have 'static' storage class}}
  int sized[parameter] = {1}; // expected-error {{variable-sized object may not be initialized}}
  static int fixed[parameter]; // expected-error {{variable length array declaration cannot have 'static' storage duration}}
  int empty[]; // expected-error {{definition of variable with array type needs an explicit size or an initializer}}
  struct Unknown unknown; // expected-error {{variable has incomplete type 'struct Unknown'}}
  void nothing; // expected-error {{variable has incomplete type 'void'}}
  _Thread_local int automatic; // expected-error {{'_Thread_local' variables must have global storage}}
  static int from_local = parameter; // expected-error {{initializer element is not a compile-time constant}}
  for (static int i = 0;;) break;
}
