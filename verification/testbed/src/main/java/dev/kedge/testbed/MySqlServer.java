package dev.kedge.testbed;

import static dev.kedge.testbed.Loopback.HOST;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A server of MySQL or MariaDB, run from the programs that {@code .ci/mysql-servers} installs. */
public final class MySqlServer implements DatabaseServer {

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String DEFAULT_DATABASE = "test";
    private static final Map<DatabaseProduct, MySqlServer> SHARED = new EnumMap<>(DatabaseProduct.class);

    /** The application's user is no administrator, who could write to a server that is read-only. */
    private static final String USERS = """
            create user if not exists admin@'127.0.0.1' identified by 'admin';
            grant all on *.* to admin@'127.0.0.1' with grant option;
            create user if not exists kedge@'127.0.0.1' identified by 'kedge';
            grant all on `test%`.* to kedge@'127.0.0.1';
            create database if not exists test;
            """;

    private final DatabaseProduct product;
    private final boolean durable;
    private final Scratch directory = Scratch.create("kedge-mysql-");
    private final Path log = directory.resolve("server.log");
    private final int port = Loopback.freePort();
    private final AtomicInteger databases = new AtomicInteger();
    private @Nullable Process process;

    private MySqlServer(DatabaseProduct product, boolean durable) {
        this.product = product;
        this.durable = durable;
    }

    /** As {@link PostgresServer#available}, for MySQL. */
    public static boolean mySqlAvailable() {
        return available(DatabaseProduct.MYSQL);
    }

    /** As {@link PostgresServer#available}, for MariaDB. */
    public static boolean mariaDbAvailable() {
        return available(DatabaseProduct.MARIADB);
    }

    static boolean available(DatabaseProduct product) {
        return Files.isExecutable(programOf(product)) || "true".equals(System.getenv("CI"));
    }

    static MySqlServer create(DatabaseProduct product, boolean durable) {
        if (!Files.isExecutable(programOf(product))) {
            throw new IllegalStateException(
                    "No " + product + " server at " + programOf(product) + ". Install it: .ci/mysql-servers");
        }
        MySqlServer server = new MySqlServer(product, durable);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "close-" + product.id()));
        server.initialize();
        server.start();
        return server;
    }

    /** As {@link DatabaseProduct#shared}. */
    public static synchronized MySqlServer shared(DatabaseProduct product) {
        return SHARED.computeIfAbsent(product, absent -> create(product, false));
    }

    /** The URLs name the driver of the server's own makers. This gives the same database through the other. */
    public static String throughOtherDriver(String jdbcUrl) {
        return jdbcUrl.startsWith("jdbc:mysql:")
                ? jdbcUrl.replace("jdbc:mysql:", "jdbc:mariadb:")
                : jdbcUrl.replace("jdbc:mariadb:", "jdbc:mysql:");
    }

    @Override
    public String jdbcUrl() {
        return jdbcUrl(DEFAULT_DATABASE, "kedge");
    }

    @Override
    public String newDatabase() {
        String name = DEFAULT_DATABASE + databases.incrementAndGet();
        administer("create database " + name);
        return jdbcUrl(name, "kedge");
    }

    /** Does the work while a global variable has another value. Most hold only for connections that are made meanwhile. */
    public void whileSet(String variable, String value, Runnable work) {
        administer("set global " + variable + " = " + value);
        try {
            work.run();
        } finally {
            administer("set global " + variable + " = default");
        }
    }

    private void administer(String sql) {
        try (Connection connection = DriverManager.getConnection(jdbcUrl(DEFAULT_DATABASE, "admin"));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public synchronized void start() {
        List<String> command = new ArrayList<>(List.of(programOf(product).toString()));
        command.addAll(storage());
        command.addAll(List.of(
                "--bind-address=" + HOST,
                "--port=" + port,
                "--socket=" + directory.resolve("socket"),
                "--pid-file=" + directory.resolve("pid"),
                "--init-file=" + directory.resolve("users.sql"),
                "--skip-name-resolve",
                "--max-connections=200"));
        if (product == DatabaseProduct.MYSQL) {
            // The X protocol would listen on every interface.
            command.add("--mysqlx=OFF");
        }
        try {
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
            awaitReady(process);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void stop() {
        if (process != null) {
            process.destroy();
            process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
            process = null;
        }
    }

    @Override
    public synchronized void crash() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    @Override
    public synchronized long pid() {
        return Objects.requireNonNull(process, "The server is stopped").pid();
    }

    @Override
    public synchronized void close() {
        crash();
        directory.close();
    }

    private String jdbcUrl(String database, String user) {
        return "jdbc:%s://%s:%d/%s?user=%s&password=%s&allowPublicKeyRetrieval=true"
                .formatted(product.id(), HOST, port, database, user, user);
    }

    private void initialize() {
        try {
            Files.writeString(directory.resolve("users.sql"), USERS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        boolean mySql = product == DatabaseProduct.MYSQL;
        List<String> command =
                new ArrayList<>(List.of(mySql ? programOf(product).toString() : "/usr/bin/mariadb-install-db"));
        command.addAll(storage());
        command.add(mySql ? "--initialize-insecure" : "--skip-test-db");
        Commands.run(command);
    }

    /** The options that making the data directory and running on it have in common. */
    private List<String> storage() {
        List<String> options = new ArrayList<>(List.of("--no-defaults", "--datadir=" + directory.resolve("data")));
        if ("root".equals(System.getProperty("user.name"))) {
            options.add("--user=root");
        }
        if (product == DatabaseProduct.MYSQL) {
            options.addAll(List.of("--auto-generate-certs=OFF", "--tls-version="));
        }
        if (durable) {
            // InnoDB does not use the system's cache of files, as PostgreSQL does.
            options.add("--innodb-buffer-pool-size=1G");
        } else {
            options.addAll(List.of(
                    "--innodb-flush-method=nosync",
                    "--innodb-doublewrite=OFF",
                    "--innodb-file-per-table=OFF",
                    "--skip-log-bin",
                    "--performance-schema=OFF"));
        }
        return options;
    }

    private void awaitReady(Process started) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try (Connection unused = DriverManager.getConnection(jdbcUrl())) {
                return;
            } catch (SQLException notYet) {
                if (!started.isAlive() || System.nanoTime() - deadline > 0) {
                    crash();
                    throw new IllegalStateException(product + " did not start:\n" + Files.readString(log), notYet);
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        }
    }

    private static Path programOf(DatabaseProduct product) {
        if (product == DatabaseProduct.MARIADB) {
            return Path.of("/usr/sbin/mariadbd");
        }
        Map<String, String> environment = System.getenv();
        String cache = environment.getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        return Path.of(environment.getOrDefault("KEDGE_MYSQL_HOME", cache + "/kedge-ci/mysql"), "bin", "mysqld");
    }
}
