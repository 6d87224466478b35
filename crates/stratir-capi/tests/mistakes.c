// Makes each mistake that the API promises to answer, in plain C, and then goes on to use the same handles.

#include <stratir.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(bool holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d does not hold; the diagnostics are:\n%s", line, stratir_diagnostics());
        exit(1);
    }
}

#define HOLDS(condition) expect(condition, __LINE__)
#define WORKS(call) HOLDS((call) && !*stratir_diagnostics())
#define FAILS(call, message) HOLDS(!(call) && strstr(stratir_diagnostics(), message))

static StratirModule *parse(const StratirContext *context, const char *text) {
    return stratir_module_parse(context, "in.mlir", text, strlen(text));
}

int main(void) {
    HOLDS(!*stratir_diagnostics());
    StratirContext *context = stratir_context_create();
    StratirOptions *options = stratir_options_create();
    StratirModule *module = parse(context,
                                  "func.func private @host(i32) -> i32\n"
                                  "func.func @f() -> i32 {\n"
                                  "  %a = arith.constant -21 : i32\n"
                                  "  %b = arith.addi %a, %a : i32\n"
                                  "  %c = call @host(%b) : (i32) -> i32\n"
                                  "  return %c : i32\n"
                                  "}");
    WORKS(module);

    FAILS(parse(NULL, ""), "`context` is null");
    FAILS(stratir_module_parse(context, NULL, "", 0), "`name` is null");
    FAILS(stratir_module_parse(context, "\xff", "", 0), "`name` is not UTF-8");
    FAILS(stratir_module_parse(context, "in.mlir", NULL, 1), "`text` is null");
    FAILS(stratir_module_parse(context, "in.mlir", "x\0y", 3), "in.mlir:1:");
    FAILS(parse(context, "\nfunc.fun @f()"), "in.mlir:2:1");
    FAILS(stratir_module_print(NULL), "`module` is null");
    FAILS(stratir_module_run_pipeline(NULL, "builtin.module(cse)"), "`module` is null");
    FAILS(stratir_module_run_pipeline(module, NULL), "`pipeline` is null");
    FAILS(stratir_module_run_pipeline(module, "builtin.module(canonicalise)"), "did you mean `canonicalize`?");
    FAILS(stratir_options_register_symbol(NULL, "host", (void *)abs), "`options` is null");
    FAILS(stratir_options_register_symbol(options, NULL, (void *)abs), "`name` is null");
    FAILS(stratir_options_register_symbol(options, "host", NULL), "`address` is null");
    FAILS(stratir_options_set_backend(NULL, "llvm"), "`options` is null");
    FAILS(stratir_options_set_backend(options, NULL), "`backend` is null");
    FAILS(stratir_options_set_backend(options, "gcc"), "not `gcc`");
    FAILS(stratir_options_set_opt_level(NULL, 0), "`options` is null");
    FAILS(stratir_options_set_opt_level(options, 4), "not 4");
    FAILS(stratir_engine_compile(NULL, options), "`module` is null");
    FAILS(stratir_engine_compile(module, NULL), "in.mlir:5:");
    FAILS(stratir_engine_lookup(NULL, "f"), "`engine` is null");

    stratir_context_destroy(context);
    stratir_context_destroy(NULL);
    stratir_module_destroy(NULL);
    stratir_options_destroy(NULL);
    stratir_engine_destroy(NULL);
    stratir_string_destroy(NULL);
    HOLDS(strstr(stratir_diagnostics(), "`engine` is null"));

    FAILS(stratir_module_run_pipeline(module, "builtin.module(canonicalize,convert-to-llvm{filter-dialects=no})"), "`no`");
    char *before = stratir_module_print(module);
    WORKS(stratir_module_run_pipeline(module, "builtin.module(canonicalize)"));
    char *after = stratir_module_print(module);
    HOLDS(strstr(before, "arith.addi") && !strstr(after, "arith.addi") && strstr(after, "arith.constant -42"));
    stratir_string_destroy(before);
    stratir_string_destroy(after);

    WORKS(stratir_options_register_symbol(options, "host", (void *)abs));
    WORKS(stratir_options_set_backend(options, "cranelift"));
    WORKS(stratir_options_set_opt_level(options, 2));
    StratirEngine *engine = stratir_engine_compile(module, options);
    WORKS(engine);
    stratir_module_destroy(module);
    stratir_options_destroy(options);

    FAILS(stratir_engine_lookup(engine, NULL), "`name` is null");
    FAILS(stratir_engine_lookup(engine, "g"), "does not export @g");
    int32_t (*f)(void) = (int32_t (*)(void))stratir_engine_lookup(engine, "f");
    WORKS(f);
    printf("%d\n", f());
    stratir_engine_destroy(engine);
}
