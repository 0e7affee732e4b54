package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.RateLimit;
import dev.kedge.RetryLaterException;
import java.time.Duration;
import java.util.Optional;

/**
 * Calls a service that allows 50 requests a second from all replicas together. An order that comes again is skipped, and
 * uses none of the rate. With Spring's HTTP clients, just let the 429 be thrown: Kedge reads its {@code Retry-After}.
 */
@Bolt(name = "invoice", concurrency = 20)
class RateLimitedClient {

    interface Invoicing {
        /** Returns how long to wait, if the service has refused the request. */
        Optional<Duration> send(String orderId);
    }

    private final Invoicing invoicing;

    RateLimitedClient(Invoicing invoicing) {
        this.invoicing = invoicing;
    }

    @Input(from = "orders")
    @Idempotent("orderId")
    @RateLimit("50/s")
    void invoice(Order order) {
        invoicing.send(order.orderId()).ifPresent(wait -> {
            throw RetryLaterException.after(wait, "The invoicing service is busy");
        });
    }
}
