package dev.kedge.internal.state.store;

class MemoryStoreTest extends OutboxContract {

    @Override
    Store store() {
        return new MemoryStore();
    }
}
