/* The header is standard C++ too, and `{}` gives the defaults. */
#include <collide/collide.h>

#include <memory>

int main() {
    const std::unique_ptr<cld_client, decltype(&cld_destroy)> client(cld_create(nullptr),
                                                                     cld_destroy);
    cld_body ball{};
    ball.id = 1;
    ball.shape = cld_shape_sphere(1);
    cld_tick_input tick{};
    tick.put = &ball;
    tick.put_count = 1;
    const cld_tick_result *result = nullptr;
    const bool passed = cld_connect(client.get(), "embedded:") == CLD_OK &&
                        cld_open(client.get(), nullptr, nullptr) == CLD_OK &&
                        cld_tick(client.get(), &tick, &result) == CLD_OK && result->number == 1 &&
                        result->rejection_count == 0;
    return passed ? 0 : 1;
}
