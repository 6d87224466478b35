// Stratir's C API: parse MLIR, run passes on it, compile it into this process, and call it.
//
// A call that fails returns NULL or false, and `stratir_diagnostics` says why. A NULL argument is such a failure,
// unless the function says otherwise. Any other pointer must be valid: a handle is one that this library made and
// that has not been destroyed, and a string is UTF-8 and ends with a NUL. No string is kept after a call returns.
//
// Handles can be destroyed in any order. Threads can share a handle while none of them changes or destroys it.

#ifndef STRATIR_H
#define STRATIR_H

// Generated from src/lib.rs by `BLESS=1 cargo test -p stratir-capi header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The built-in dialects and passes, and the types and attributes of the modules that are parsed with it.
typedef struct StratirContext StratirContext;

// A module compiled into this process.
typedef struct StratirEngine StratirEngine;

// A valid module.
typedef struct StratirModule StratirModule;

// What to compile with, and what to link against.
typedef struct StratirOptions StratirOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The errors and warnings of this thread's latest call, as text for people; empty if there were none, never NULL.
//
// The text is valid until this thread's next call. This function and those that destroy do not count as calls.
const char *stratir_diagnostics(void);

// Makes a context.
StratirContext *stratir_context_create(void);

// Gives up a context. Its modules and engines stay usable.
//
// # Safety
//
// `context` is NULL or a handle, which is not used again.
void stratir_context_destroy(StratirContext *context);

// Reads and verifies MLIR text, which diagnostics will call `name`.
//
// # Safety
//
// `name` is a string. `text` points to `length` bytes, and needs no NUL.
StratirModule *stratir_module_parse(const StratirContext *context, const char *name, const char *text, size_t length);

// Runs passes, written as for `--pass-pipeline`: `builtin.module(canonicalize,cse)`.
//
// If that fails, the module stays as it was.
//
// # Safety
//
// `pipeline` is a string.
bool stratir_module_run_pipeline(StratirModule *module, const char *pipeline);

// The module as MLIR text, to be freed with `stratir_string_destroy`.
char *stratir_module_print(const StratirModule *module);

// Frees the text of a module.
//
// # Safety
//
// `text` is NULL or from `stratir_module_print`, has the length that it had then, and is not used again.
void stratir_string_destroy(char *text);

// Frees a module. Engines that were compiled from it stay usable.
//
// # Safety
//
// `module` is NULL or a handle, which is not used again.
void stratir_module_destroy(StratirModule *module);

// Makes the default options.
StratirOptions *stratir_options_create(void);

// Supplies the function or global that a module declares as `name`. Nothing checks its type.
//
// # Safety
//
// `name` is a string. `address` stays valid while compiled code can use it.
bool stratir_options_register_symbol(StratirOptions *options, const char *name, const void *address);

// Insists on a back end, `cranelift` or `llvm`.
//
// The default is Cranelift at level 0 and LLVM above it; or, if there is no LLVM, Cranelift with a warning.
//
// # Safety
//
// `backend` is a string.
bool stratir_options_set_backend(StratirOptions *options, const char *backend);

// Sets how hard to optimise, from 0 to 3. The default is 3 for a module with `linalg` ops, and 0 for any other.
bool stratir_options_set_opt_level(StratirOptions *options, uint32_t level);

// Frees options. Engines that were compiled with them stay usable.
//
// # Safety
//
// `options` is NULL or a handle, which is not used again.
void stratir_options_destroy(StratirOptions *options);

// Lowers a copy of the module, compiles it, and runs its constructors. NULL `options` mean the defaults.
//
// Even a success can leave warnings in the diagnostics.
//
// # Safety
//
// The module's constructors are sound to run now, and its destructors when the engine is destroyed.
StratirEngine *stratir_engine_compile(const StratirModule *module, const StratirOptions *options);

// The address of a public function or global, which is valid until the engine is destroyed.
//
// A function has its lowered signature; `_mlir_ciface_NAME` is there if it has `llvm.emit_c_interface`.
//
// # Safety
//
// `name` is a string.
void *stratir_engine_lookup(const StratirEngine *engine, const char *name);

// Runs the module's destructors, and frees its code and globals.
//
// # Safety
//
// `engine` is NULL or a handle. Neither it nor any address from it is used again.
void stratir_engine_destroy(StratirEngine *engine);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* STRATIR_H */
