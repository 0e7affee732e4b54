package dev.kedge.internal.spi;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** What a database's failure means, by its SQL state. Handlers' failures and the state store's are both judged by it. */
public enum SqlError {
    /** A lost connection, a server that is out of resources, stopping or starting, or a session or query that it ended. */
    UNAVAILABLE("(08|53|57)...|25P03"),

    /** A deadlock, a serialization failure or a lock timeout. {@code HYT00} is H2's. */
    CONTENDED("40(?!002)...|55P03|HYT00"),

    /** A write to a demoted primary. One in a transaction that was declared read-only looks the same. */
    READ_ONLY("25006"),

    /** A prepared statement is missing or its name is taken, because a pooler has changed the session. */
    OTHER_SESSION("26000|42P05"),

    /** An earlier statement of the transaction failed. */
    ABORTED("25P02"),

    /** The data is past a limit, as an oversized index entry is, or breaks a deferred constraint. */
    REJECTED("54...|40002"),

    /** Any other state, and a failure that is no database's. */
    OTHER("");

    private final String states;

    SqlError(String states) {
        this.states = states;
    }

    /** Judges by the outermost cause that has a state. With none, an I/O failure or a pool's timeout is unavailability. */
    public static SqlError of(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        boolean disconnected = false;
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof SQLException sql && sql.getSQLState() != null) {
                return ofState(sql.getSQLState());
            }
            disconnected |= cause instanceof SQLTransientConnectionException || cause instanceof IOException;
        }
        return disconnected ? UNAVAILABLE : OTHER;
    }

    private static SqlError ofState(String state) {
        for (SqlError error : values()) {
            if (state.matches(error.states)) {
                return error;
            }
        }
        return OTHER;
    }

    /** Whether the same statement can succeed later. */
    public boolean isOutage() {
        return this == UNAVAILABLE || this == CONTENDED || this == READ_ONLY || this == OTHER_SESSION;
    }

    /** Whether the call itself is at fault, whichever exception a framework has translated it to. */
    public boolean isCallersFault() {
        return this == ABORTED || this == REJECTED;
    }
}
