package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.autoconfigure.KryoCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Registers a class that its stream declares only by an interface, so that it can cross replicas. */
final class CrossingTypes {

    private CrossingTypes() {}

    interface Charged {
        String getMerchantId();
    }

    static final class CardPayment implements Charged {
        private final String merchantId;

        CardPayment(String merchantId) {
            this.merchantId = merchantId;
        }

        @Override
        public String getMerchantId() {
            return merchantId;
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Registration {
        @Bean
        KryoCustomizer payments() {
            return kryo -> kryo.register(CardPayment.class);
        }
    }

    @Bolt("charge")
    static class Charge {
        @Input(from = "orders")
        Charged charge(Order order) {
            return new CardPayment(order.merchantId());
        }
    }

    @Bolt("settle")
    static class Settle {
        @Input(from = "charge", groupBy = "merchantId")
        String settle(Charged payment) {
            return payment.getMerchantId();
        }
    }
}
