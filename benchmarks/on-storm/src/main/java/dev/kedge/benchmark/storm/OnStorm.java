package dev.kedge.benchmark.storm;

import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Trial;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;

/** Runs one job on a {@link LocalCluster} with one worker, so that no tuple is serialized. */
public final class OnStorm {

    private OnStorm() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, (trial, job) -> start(trial));
    }

    private static void start(Trial trial) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        // LocalCluster's own ZooKeeper would listen on every interface.
        ServerCnxnFactory zooKeeper = ServerCnxnFactory.createFactory(new InetSocketAddress(loopback, 0), 100);
        File data = new File(System.getProperty("java.io.tmpdir"), "zookeeper");
        zooKeeper.startup(new ZooKeeperServer(data, data, 2000));
        new LocalCluster(loopback.getHostAddress(), (long) zooKeeper.getLocalPort())
                .submitTopology("benchmark", tuned(trial), Topologies.of(trial));
    }

    private static Config tuned(Trial trial) {
        Config config = new Config();
        config.setNumWorkers(1);
        config.setNumAckers(1);
        config.setNumEventLoggers(0);
        config.setMaxSpoutPending(20_000);
        config.setStatsSampleRate(0.001);
        config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
        // Batches raise the throughput, but a root would wait for its batch to fill or be flushed.
        config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, trial.job() == Job.Kind.PACED_CHAIN ? 1 : 500);
        trial.properties().forEach((name, value) -> {
            if (name.startsWith("topology.")) {
                config.put(name, Integer.valueOf(value));
            }
        });
        return config;
    }
}
