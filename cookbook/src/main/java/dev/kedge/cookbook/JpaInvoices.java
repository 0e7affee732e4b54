package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.annotation.Transactional;

/**
 * Saves one entity for each order, though its id is generated and no constraint would stop a second. Kedge writes its
 * mark in JPA's transaction, so both are committed or neither is.
 */
@Bolt("invoices")
class JpaInvoices {

    @Entity(name = "Invoice")
    static class Invoice {
        @Id
        @GeneratedValue
        @Nullable
        Long number;

        @Column(length = 20)
        String merchantId = "";

        long amount;
    }

    private final EntityManager entities;

    JpaInvoices(EntityManager entities) {
        this.entities = entities;
    }

    /** What it returns is stored and read on other threads, so it is the entity's id and not the entity. */
    @Input(from = "orders")
    @Idempotent("orderId")
    @Transactional
    String save(Order order) {
        Invoice invoice = new Invoice();
        invoice.merchantId = order.merchantId();
        invoice.amount = order.amount();
        entities.persist(invoice);
        return "invoice-" + invoice.number;
    }
}
