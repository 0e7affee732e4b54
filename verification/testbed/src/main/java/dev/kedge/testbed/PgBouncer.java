package dev.kedge.testbed;

import static dev.kedge.testbed.Loopback.HOST;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * PgBouncer in transaction mode on loopback, run from Debian's binary, in front of one database of a {@link
 * PostgresServer}. It hands its server connections out in turn, so that a client's next transaction is in another session.
 */
public final class PgBouncer implements AutoCloseable {

    private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");
    private static final Duration LONGEST_START = Duration.ofMinutes(1);

    private final Scratch directory = Scratch.create("kedge-pgbouncer-");
    private final Path log = directory.resolve("log");
    private final int port = Loopback.freePort();
    private final String jdbcUrl;
    private final Process process;

    private PgBouncer(String databaseUrl) throws IOException {
        int serverPort = URI.create(databaseUrl.substring("jdbc:".length())).getPort();
        jdbcUrl = databaseUrl.replace(":" + serverPort + "/", ":" + port + "/");
        Path users = Files.writeString(
                directory.resolve("users"), "\"%s\" \"%s\"%n".formatted(PostgresServer.USER, PostgresServer.PASSWORD));
        Path settings = Files.write(
                directory.resolve("pgbouncer.ini"),
                List.of(
                        "[databases]",
                        "* = host=" + HOST + " port=" + serverPort,
                        "[pgbouncer]",
                        "listen_addr = " + HOST,
                        "listen_port = " + port,
                        "unix_socket_dir =",
                        "auth_type = scram-sha-256",
                        "auth_file = " + users,
                        "pool_mode = transaction",
                        "server_round_robin = 1",
                        "ignore_startup_parameters = extra_float_digits"));
        List<String> command = new ArrayList<>(List.of(PROGRAM.toString(), settings.toString()));
        // It refuses to run as root.
        if ("root".equals(System.getProperty("user.name"))) {
            Commands.run(List.of("chown", "-R", "postgres", directory.path().toString()));
            command.add(1, "--user=postgres");
        }
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** As {@link PostgresServer#available}, for both programs. */
    public static boolean available() {
        return (Files.isExecutable(PROGRAM) && PostgresServer.available()) || "true".equals(System.getenv("CI"));
    }

    /** Starts it, and returns once it accepts connections. */
    public static PgBouncer inFrontOf(String databaseUrl) {
        try {
            PgBouncer bouncer = new PgBouncer(databaseUrl);
            Runtime.getRuntime().addShutdownHook(new Thread(bouncer::close, "close-pgbouncer"));
            bouncer.awaitConnection();
            return bouncer;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run PgBouncer. Install it: apt-get install pgbouncer", e);
        }
    }

    private void awaitConnection() throws IOException {
        Instant deadline = Instant.now().plus(LONGEST_START);
        while (true) {
            try {
                DriverManager.getConnection(jdbcUrl).close();
                return;
            } catch (SQLException e) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    throw new IllegalStateException("PgBouncer did not start:\n" + Files.readString(log), e);
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }

    /** With the user and password. */
    public String jdbcUrl() {
        return jdbcUrl;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        directory.close();
    }
}
