// Hands an object of a C++ class to compiled code, which calls back to use it.

#include <stratir.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

class Account {
public:
    void deposit(int64_t amount) { balance_ += amount; }
    int64_t balance() const { return balance_; }

private:
    int64_t balance_ = 100;
};

extern "C" void deposit(Account *account, int64_t amount) noexcept { account->deposit(amount); }

constexpr std::string_view program = R"(
func.func private @deposit(!llvm.ptr, i64)

func.func @save(%account: !llvm.ptr, %days: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  scf.for %day = %zero to %days step %one : i64 {
    func.call @deposit(%account, %day) : (!llvm.ptr, i64) -> ()
  }
  return
})";

template <typename T> T check(T result) {
    std::cerr << stratir_diagnostics();
    if (!result) std::exit(1);
    return result;
}

int main(int argc, char **argv) {
    auto *context = check(stratir_context_create());
    auto *module = check(stratir_module_parse(context, "save.mlir", program.data(), program.size()));
    check(stratir_module_run_pipeline(module, "builtin.module(canonicalize,cse)"));

    auto *options = check(stratir_options_create());
    check(stratir_options_register_symbol(options, "deposit", reinterpret_cast<void *>(deposit)));
    if (argc > 1) check(stratir_options_set_backend(options, argv[1]));
    auto *engine = check(stratir_engine_compile(module, options));
    auto *save = reinterpret_cast<void (*)(Account *, int64_t)>(check(stratir_engine_lookup(engine, "save")));

    Account account;
    save(&account, 10);
    std::cout << "balance: " << account.balance() << '\n';

    stratir_engine_destroy(engine);
    stratir_options_destroy(options);
    stratir_module_destroy(module);
    stratir_context_destroy(context);
}
