package dev.kedge.testbed;

import static dev.kedge.testbed.Loopback.HOST;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server, run from Debian's binaries. */
public final class PostgresServer implements DatabaseServer {
    public static final String USER = "kedge";
    public static final String PASSWORD = "kedge";

    private static final Path INSTALLATIONS = Path.of("/usr/lib/postgresql");
    private static final String SYSTEM_USER = "postgres";
    // The server refuses to run as root.
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private static @Nullable PostgresServer shared;

    private final Path binaries = installed()
            .orElseThrow(() -> new IllegalStateException(
                    "No PostgreSQL server under " + INSTALLATIONS + ". Install it: apt-get install postgresql"));
    private final Scratch directory = Scratch.create("kedge-postgres-");
    private final Path data = directory.resolve("data");
    private final int port = Loopback.freePort();
    private final AtomicInteger databases = new AtomicInteger();
    private boolean running;

    private PostgresServer() {}

    /**
     * Whether tests that need the server should run, as in {@code @EnabledIf("dev.kedge.testbed.PostgresServer#available")}.
     * Always true when the environment has {@code CI=true}, so that there they fail instead of being skipped.
     */
    public static boolean available() {
        return installed().isPresent() || "true".equals(System.getenv("CI"));
    }

    /** As {@link DatabaseProduct#create}. */
    public static PostgresServer create() {
        return create(false);
    }

    static PostgresServer create(boolean durable) {
        PostgresServer server = new PostgresServer();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "close-postgres"));
        server.initialize(durable);
        server.start();
        return server;
    }

    /** The server of all tests in this JVM, started on first use. Do not stop it; use {@link #newDatabase}. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = create();
        }
        return shared;
    }

    @Override
    public String jdbcUrl() {
        return jdbcUrl("postgres");
    }

    @Override
    public String newDatabase() {
        String name = "test" + databases.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(jdbcUrl());
                Statement statement = connection.createStatement()) {
            statement.execute("create database " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return jdbcUrl(name);
    }

    @Override
    public synchronized void start() {
        run("pg_ctl", "start", "--wait", "--timeout=180", "--log=" + directory.resolve("server.log"));
        running = true;
    }

    @Override
    public synchronized void stop() {
        stop("fast");
    }

    @Override
    public synchronized void crash() {
        stop("immediate");
    }

    @Override
    public long pid() {
        try {
            return Long.parseLong(
                    Files.readAllLines(data.resolve("postmaster.pid")).get(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        crash();
        directory.close();
    }

    private void stop(String mode) {
        if (running) {
            running = false;
            run("pg_ctl", "stop", "--wait", "--timeout=180", "--mode=" + mode);
        }
    }

    private String jdbcUrl(String database) {
        return "jdbc:postgresql://" + HOST + ":" + port + "/" + database + "?user=" + USER + "&password=" + PASSWORD;
    }

    private void initialize(boolean durable) {
        try {
            Path passwordFile = Files.writeString(directory.resolve("password"), PASSWORD);
            if (ROOT) {
                Commands.run(
                        List.of("chown", "-R", SYSTEM_USER, directory.path().toString()));
            }
            run(
                    "initdb",
                    "--no-sync",
                    "--encoding=UTF8",
                    "--no-locale",
                    "--auth=scram-sha-256",
                    "--username=" + USER,
                    "--pwfile=" + passwordFile);
            List<String> settings = List.of(
                    "listen_addresses = '" + HOST + "'",
                    "port = " + port,
                    "unix_socket_directories = ''",
                    "max_connections = 200",
                    "fsync = " + (durable ? "on" : "off"));
            Files.write(data.resolve("postgresql.conf"), settings, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String program, String... arguments) {
        List<String> command =
                new ArrayList<>(ROOT ? List.of("/usr/sbin/runuser", "-u", SYSTEM_USER, "--") : List.of());
        command.add(binaries.resolve(program).toString());
        command.add("--pgdata=" + data);
        command.addAll(List.of(arguments));
        Commands.run(new ProcessBuilder(command).directory(directory.path().toFile()));
    }

    private static Optional<Path> installed() {
        if (!Files.isDirectory(INSTALLATIONS)) {
            return Optional.empty();
        }
        try (Stream<Path> versions = Files.list(INSTALLATIONS)) {
            return versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.isExecutable(bin.resolve("postgres")))
                    .max(Comparator.naturalOrder());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
