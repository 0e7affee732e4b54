package dev.kedge.testbed;

import static dev.kedge.testbed.Loopback.HOST;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A single-node KRaft broker on loopback, in this JVM or a child. It supports transactions and both group protocols,
 * allows session timeouts down to a second, and creates no topic by itself. Closing it deletes its data.
 */
public final class KafkaBroker implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private static @Nullable KafkaBroker shared;

    private final Scratch directory;
    private final Path configFile;
    private final int port;
    private final int saslPort;
    private final @Nullable List<String> childJvmOptions;
    private final Topics topics;

    // At most one of the two is set, and neither while the broker is stopped.
    private @Nullable BrokerServer server;
    private @Nullable ChildJvm child;

    private KafkaBroker(Builder builder) {
        directory = Scratch.create("kedge-kafka-");
        configFile = directory.resolve("server.properties");
        port = builder.port != 0 ? builder.port : Loopback.freePort();
        saslPort = builder.saslLogin != null ? Loopback.freePort() : 0;
        childJvmOptions = builder.childJvmOptions;
        topics = new Topics(HOST + ":" + port);
        try (Writer writer = Files.newBufferedWriter(configFile)) {
            configuration(builder).store(writer, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The broker of all tests in this JVM, started on first use. Do not stop or close it; use unique topic names. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            KafkaBroker broker = builder().start();
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "close-shared-broker"));
            shared = broker;
        }
        return shared;
    }

    public String bootstrapServers() {
        return HOST + ":" + port;
    }

    /** The listener added by {@link Builder#saslPlain}. */
    public String saslBootstrapServers() {
        if (saslPort == 0) {
            throw new IllegalStateException("This broker was built without saslPlain(user, password)");
        }
        return HOST + ":" + saslPort;
    }

    public Topics topics() {
        return topics;
    }

    /** Starts a stopped broker, on the same port and data. */
    public synchronized void start() {
        if (server != null || child != null) {
            throw new IllegalStateException("The broker is already running");
        }
        if (!Loopback.isFree(port)) {
            throw new IllegalStateException("Cannot start Kafka: port " + port + " on " + HOST + " is taken");
        }
        if (childJvmOptions == null) {
            server = BrokerServer.start(configFile);
            return;
        }
        Path ready = directory.resolve("ready-" + System.nanoTime());
        child = ChildJvm.startMain(
                directory.resolve("broker.log"),
                childJvmOptions,
                BrokerServer.class,
                List.of(configFile.toString(), ready.toString()));
        child.awaitReady(PATIENCE, () -> Files.exists(ready));
    }

    /** Shuts the broker down in good order and keeps its data. */
    public synchronized void stop() {
        if (server != null) {
            server.stop();
            server = null;
        }
        if (child != null) {
            child.terminate(PATIENCE);
            child = null;
        }
    }

    /** Ends a broker in a child JVM with SIGKILL, and keeps its data. */
    public synchronized void kill() {
        jvm().kill();
        child = null;
    }

    /** Suspends a broker in a child JVM with SIGSTOP: its connections stay open, and nothing answers. */
    public synchronized void freeze() {
        jvm().freeze();
    }

    public synchronized void thaw() {
        jvm().thaw();
    }

    public synchronized void restart() {
        stop();
        start();
    }

    @Override
    public synchronized void close() {
        topics.close();
        if (child != null) {
            kill();
        }
        stop();
        directory.close();
    }

    private ChildJvm jvm() {
        if (child == null) {
            throw new IllegalStateException("Only a broker that runs in a child JVM can be killed or frozen");
        }
        return child;
    }

    private Properties configuration(Builder builder) {
        String controller = HOST + ":" + Loopback.freePort();
        String listeners = "PLAINTEXT://" + bootstrapServers();
        Properties config = new Properties();
        if (builder.saslLogin != null) {
            listeners += ",SASL_PLAINTEXT://" + saslBootstrapServers();
            config.put("sasl.enabled.mechanisms", "PLAIN");
            config.put("listener.name.sasl_plaintext.plain.sasl.jaas.config", builder.saslLogin);
        }
        config.put("process.roles", "broker,controller");
        config.put("node.id", "1");
        config.put("controller.quorum.voters", "1@" + controller);
        config.put("controller.listener.names", "CONTROLLER");
        config.put(
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT");
        config.put("listeners", listeners + ",CONTROLLER://" + controller);
        config.put("advertised.listeners", listeners);
        config.put("log.dirs", directory.resolve("data").toString());
        config.put("auto.create.topics.enable", "false");

        config.put("offsets.topic.replication.factor", "1");
        config.put("offsets.topic.num.partitions", "1");
        config.put("transaction.state.log.replication.factor", "1");
        config.put("transaction.state.log.min.isr", "1");
        config.put("transaction.state.log.num.partitions", "1");
        config.put("share.coordinator.state.topic.replication.factor", "1");
        config.put("share.coordinator.state.topic.min.isr", "1");
        config.put("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));

        config.put("group.initial.rebalance.delay.ms", "0");
        config.put("group.min.session.timeout.ms", "1000");
        config.put("group.consumer.min.heartbeat.interval.ms", "200");
        config.put("group.consumer.heartbeat.interval.ms", "200");
        config.put("group.consumer.min.session.timeout.ms", "1000");
        config.put("broker.heartbeat.interval.ms", "250");
        // A killed broker cannot register again until its old session has run out.
        config.put("broker.session.timeout.ms", "5000");
        config.putAll(builder.properties);
        return config;
    }

    /** By default the broker runs in this JVM, on a free port. */
    public static final class Builder {
        private final Map<String, String> properties = new HashMap<>();
        private int port;
        private @Nullable String saslLogin;
        private @Nullable List<String> childJvmOptions;

        private Builder() {}

        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** Sets or overrides a broker property. */
        public Builder property(String name, String value) {
            properties.put(name, value);
            return this;
        }

        /** Adds a second listener, {@link #saslBootstrapServers()}, that admits this user through SASL/PLAIN. */
        public Builder saslPlain(String user, String password) {
            saslLogin = "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
                    .formatted(user, password);
            return this;
        }

        /** Runs the broker in a child JVM tuned to start quickly. */
        public Builder inChildJvm() {
            return inChildJvm(ChildJvm.QUICK_START);
        }

        public Builder inChildJvm(List<String> jvmOptions) {
            childJvmOptions = List.copyOf(jvmOptions);
            return this;
        }

        /** Returns once the broker serves requests. */
        public KafkaBroker start() {
            KafkaBroker broker = new KafkaBroker(this);
            try {
                broker.start();
            } catch (RuntimeException e) {
                broker.close();
                throw e;
            }
            return broker;
        }
    }
}
