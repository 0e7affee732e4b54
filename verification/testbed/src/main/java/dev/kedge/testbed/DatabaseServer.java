package dev.kedge.testbed;

/** A throw-away database server on loopback. Closing it, or the exit of this JVM, stops it and deletes its data. */
public interface DatabaseServer extends AutoCloseable {

    /** The URL of the default database. Like that of {@link #newDatabase}, it includes the user and password. */
    String jdbcUrl();

    /** Creates an empty database and returns its JDBC URL. */
    String newDatabase();

    /** Starts a stopped server, on the same port and data. */
    void start();

    /** Breaks all connections and shuts down in good order. */
    void stop();

    /** Stops at once, so that the next start has to recover from the write-ahead log. */
    void crash();

    default void restart() {
        stop();
        start();
    }

    /** That of the running server, of which any other process of it is a child. */
    long pid();

    @Override
    void close();
}
