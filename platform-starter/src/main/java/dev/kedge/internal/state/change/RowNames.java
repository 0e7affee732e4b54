package dev.kedge.internal.state.change;

import dev.kedge.internal.state.Storage;

/** The names of bolts' rows, without the application's: a stored name, and after a reset {@code @<generation>}. */
final class RowNames {

    private RowNames() {}

    static String inForce(Storage storage, String storedName) {
        return of(storedName, storage.generations().of(storedName).number());
    }

    static String of(String storedName, int generation) {
        return generation == 0 ? storedName : storedName + '@' + generation;
    }

    static String storedNameOf(String rowName) {
        int at = rowName.indexOf('@');
        return at < 0 ? rowName : rowName.substring(0, at);
    }
}
