package dev.kedge.internal.spi;

/** What is known of the state store. Thread-safe, and never blocks. */
public interface StoreStatus extends Troubles {

    /** Whether work on state has stopped because the store has gone back in time. */
    boolean hasRolledBack();
}
