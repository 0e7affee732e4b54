package dev.kedge.testbed;

import java.util.Arrays;
import java.util.Locale;

/** The databases whose servers can be started. */
public enum DatabaseProduct {
    POSTGRESQL("PostgreSQL"),
    MYSQL("MySQL"),
    MARIADB("MariaDB");

    private final String label;

    DatabaseProduct(String label) {
        this.label = label;
    }

    /** By its name, in any case. */
    public static DatabaseProduct named(String name) {
        return Arrays.stream(values())
                .filter(product -> product.label.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "There is no database '" + name + "'. Choose from " + Arrays.toString(values())));
    }

    /** As {@link PostgresServer#available}. */
    public boolean available() {
        return this == POSTGRESQL ? PostgresServer.available() : MySqlServer.available(this);
    }

    /** Starts a server that does not wait for the disk, so it survives its own crash but not the machine's. */
    public DatabaseServer create() {
        return this == POSTGRESQL ? PostgresServer.create() : MySqlServer.create(this, false);
    }

    /** Starts a server that waits for the disk at each commit. */
    public DatabaseServer createDurable() {
        return this == POSTGRESQL ? PostgresServer.create(true) : MySqlServer.create(this, true);
    }

    /** The server of all tests in this JVM, started on first use. Do not stop it. */
    public DatabaseServer shared() {
        return this == POSTGRESQL ? PostgresServer.shared() : MySqlServer.shared(this);
    }

    /** Its name, as part of a file's. */
    public String id() {
        return label.toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return label;
    }
}
