package dev.kedge.internal.spi;

/** What a handler changes during a call, and that can be set back while the call goes on. */
@FunctionalInterface
public interface Undoable {

    /** Returns what undoes all that is changed from now on. */
    Runnable savepoint();
}
