package dev.kedge.internal.state.store;

class MemoryStoreTest extends EntryContract {

    @Override
    Store store() {
        return new MemoryStore();
    }
}
