package dev.kedge.harness;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.DatabaseServer;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Inflicts faults on a shop and its database, and mends them. */
final class FaultInjector {
    private final Shop shop;
    private final DatabaseServer database;
    private final List<BootProcess> replicas = new ArrayList<>();

    private record Step(String what, Runnable action) {}

    private record Outage(Step strike, Step mend) {}

    /** Launches the replicas. */
    FaultInjector(Shop shop, DatabaseServer database, int replicaCount) {
        this.shop = shop;
        this.database = database;
        for (int i = 0; i < replicaCount; i++) {
            replicas.add(shop.launch());
        }
    }

    List<BootProcess> replicas() {
        return List.copyOf(replicas);
    }

    /** Returns when all is mended, though a replica may still be starting. A step that is slow delays those after it. */
    void run(List<Fault> round) {
        Map<Duration, List<Step>> timeline = new TreeMap<>();
        for (Fault fault : round) {
            Outage outage = outageOf(fault);
            timeline.computeIfAbsent(fault.start(), time -> new ArrayList<>()).add(outage.strike());
            timeline.computeIfAbsent(fault.end(), time -> new ArrayList<>()).add(outage.mend());
        }
        long start = System.nanoTime();
        timeline.forEach((time, steps) -> {
            Pace.sleepUntil(start + time.toNanos());
            for (Step step : steps) {
                shop.note(step.what());
                step.action().run();
            }
        });
    }

    private Outage outageOf(Fault fault) {
        int node = fault.node();
        KafkaCluster cluster = shop.cluster();
        return switch (fault.kind()) {
            case KILL_REPLICA -> replaced(node, "Killing", shop::kill);
            case RESTART_REPLICA -> replaced(node, "Stopping", shop::terminate);
            case FREEZE_REPLICA -> {
                BootProcess replica = replicas.get(node);
                yield outage(Shop.nameOf(replica), "Freezing", replica.jvm()::freeze, "Waking", replica.jvm()::thaw);
            }
            case MOVE_LEADERS -> {
                Runnable move = new Leaders(shop)::move;
                yield outage("all leaders", "Moving", move, "Again moving", move);
            }
            case KILL_BROKER -> outage(name(node), "Killing", broker(node)::kill, "Starting", broker(node)::start);
            case RESTART_BROKER -> outage(name(node), "Stopping", broker(node)::stop, "Starting", broker(node)::start);
            case FREEZE_BROKER -> outage(name(node), "Freezing", broker(node)::freeze, "Waking", broker(node)::thaw);
            case KILL_ALL_BROKERS ->
                outage(
                        "all brokers",
                        "Killing",
                        () -> cluster.onAll(KafkaBroker::kill),
                        "Starting",
                        () -> cluster.onAll(KafkaBroker::start));
            case FREEZE_ALL_BROKERS ->
                outage(
                        "all brokers",
                        "Freezing",
                        () -> cluster.onAll(KafkaBroker::freeze),
                        "Waking",
                        () -> cluster.onAll(KafkaBroker::thaw));
            case CRASH_DATABASE ->
                outage(Shop.DATABASE.toString(), "Crashing", database::crash, "Starting", database::start);
            case RESTART_DATABASE ->
                outage(Shop.DATABASE.toString(), "Stopping", database::stop, "Starting", database::start);
        };
    }

    private Outage replaced(int node, String verb, Consumer<BootProcess> end) {
        BootProcess replica = replicas.get(node);
        return outage(
                Shop.nameOf(replica),
                verb,
                () -> end.accept(replica),
                "Replacing",
                () -> replicas.set(node, shop.launch()));
    }

    private KafkaBroker broker(int node) {
        return shop.cluster().brokers().get(node);
    }

    private static String name(int broker) {
        return "broker " + (broker + 1);
    }

    private static Outage outage(String what, String striking, Runnable strike, String mending, Runnable mend) {
        return new Outage(new Step(striking + " " + what, strike), new Step(mending + " " + what, mend));
    }
}
