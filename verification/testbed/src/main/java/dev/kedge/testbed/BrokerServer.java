package dev.kedge.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** Kafka's own server, in the JVM that calls it. Formats its storage on first use. */
final class BrokerServer {
    private static final String CLUSTER_ID = new Uuid(0x6b65646765L, 1).toString();

    private final KafkaRaftServer server;

    private BrokerServer(KafkaRaftServer server) {
        this.server = server;
    }

    /** Takes the configuration file, and a file to create once the broker serves requests. */
    public static void main(String[] args) throws IOException {
        BrokerServer broker = start(Path.of(args[0]));
        Runtime.getRuntime().addShutdownHook(new Thread(broker::stop));
        Files.createFile(Path.of(args[1]));
        // Standard input closes when the parent dies, even of SIGKILL.
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    static BrokerServer start(Path configFile) {
        Properties config = new Properties();
        try (Reader reader = Files.newBufferedReader(configFile)) {
            config.load(reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String[] format = {"format", "--ignore-formatted", "-t", CLUSTER_ID, "-c", configFile.toString()};
        if (StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)) != 0) {
            throw new IllegalStateException("Could not format the storage named in " + configFile);
        }
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
        server.startup();
        return new BrokerServer(server);
    }

    void stop() {
        server.shutdown();
        server.awaitShutdown();
    }
}
