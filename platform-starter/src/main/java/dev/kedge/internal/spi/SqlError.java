package dev.kedge.internal.spi;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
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

    /**
     * The data is past a limit, as an oversized index entry is, or breaks a deferred constraint. Or it does not fit its
     * column, a view's check or a trigger, which MariaDB's driver reports as a failure of the connection.
     */
    REJECTED("54...|40002|01000|44000|45..."),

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
                return ofMySql(sql).orElseGet(() -> ofState(sql.getSQLState()));
            }
            disconnected |= cause instanceof SQLTransientConnectionException || cause instanceof IOException;
        }
        return disconnected ? UNAVAILABLE : OTHER;
    }

    /** The errors of MySQL and MariaDB whose states mislead. Other databases have the same numbers, with other states. */
    private static Optional<SqlError> ofMySql(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        return Optional.ofNullable(
                switch (failure.getSQLState() + ' ' + failure.getErrorCode()) {
                    // A full disk or table; too little memory; too many threads or connections.
                    case "HY000 1021", "HY000 1114", "HY001 1037", "HY000 1041", "HY000 1135" -> UNAVAILABLE;
                    case "HY000 1040", "42000 1203", "42000 1226" -> UNAVAILABLE;
                    // A query or session that was ended or timed out; a server in offline mode.
                    case "70100 1317", "70100 1927", "70100 1969", "HY000 3024", "HY000 4031", "HY000 3032" ->
                        UNAVAILABLE;
                    // A lock timeout; NOWAIT; a row or table that is newer than the snapshot.
                    case "HY000 1205", "HY000 3572", "HY000 1020", "HY000 1412" -> CONTENDED;
                    // A read-only table, server, InnoDB or schema.
                    case "HY000 1036", "HY000 1836", "HY000 1874", "HY000 3989" -> READ_ONLY;
                    // Some option forbids the statement, and the message names it.
                    case "HY000 1290" -> message.contains("read-only") ? READ_ONLY : OTHER;
                    // The statement is larger than max_allowed_packet.
                    case "08S01 1153" -> REJECTED;
                    // MySQL's driver refuses these itself, and Spring calls whatever it refuses transient.
                    case "S1000 0" -> message.contains("max_allowed_packet") ? REJECTED : OTHER;
                    case "S1009 0" ->
                        message.contains("read-only") ? READ_ONLY : message.contains("closed") ? OTHER : REJECTED;
                    default -> null;
                });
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
