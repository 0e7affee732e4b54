package dev.kedge.internal.simulation;

import dev.kedge.Grouping;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.hop.Hop;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The topics of a simulation's spouts and hops. */
final class Broker {

    private final World world;
    private final Agenda agenda;
    private final Map<String, Topic> bySpout = new LinkedHashMap<>();
    private final Map<String, Hop> hopsBySink = new HashMap<>();
    private int outages;
    private boolean refusingCommits;

    Broker(World world) {
        this.world = world;
        this.agenda = new Agenda(world.clock);
        for (Node node : world.layout.nodes()) {
            if (node.isSpout() && node.style() != Node.Style.DUE) {
                bySpout.put(node.name(), new Topic(node, world.dice.pick(1, 2, 3)));
            }
        }
        world.layout.hops().forEach(hop -> hopsBySink.put(hop.sink(), hop));
    }

    Topic topic(String spout) {
        return bySpout.get(spout);
    }

    List<Topic> topics() {
        return List.copyOf(bySpout.values());
    }

    /** The topics that producers write to. */
    List<Topic> inputs() {
        return bySpout.values().stream()
                .filter(topic -> topic.spout.readsInput())
                .toList();
    }

    boolean isDown() {
        return outages > 0;
    }

    void failFor(Duration time) {
        outages++;
        agenda.after(time, () -> {
            outages--;
            bySpout.values().forEach(Topic::wake);
        });
    }

    boolean takesCommits() {
        return !isDown() && !refusingCommits;
    }

    void refuseCommits(boolean refusing) {
        refusingCommits = refusing;
    }

    /** The write may succeed though its sender hears otherwise, and then the hop holds the tuple twice. */
    void sendIfHop(Visit visit) {
        Hop hop = hopsBySink.get(visit.node.name());
        if (hop == null || !visit.replica.isAlive()) {
            return;
        }
        world.note(Event.CROSSED_A_HOP);
        Delivery tuple = visit.tuple;
        Edge edge = hop.edges().stream()
                .filter(each -> each.source().equals(tuple.sourceComponent())
                        && each.stream().equals(tuple.sourceStream()))
                .findFirst()
                .orElseThrow();
        boolean global = edge.grouping() == Grouping.GLOBAL;
        SourceRecord.Relayed relayed = new SourceRecord.Relayed(
                hop.edges().indexOf(edge),
                tuple.sourceTask(),
                tuple.eventTimeMillis(),
                global && !edge.stateful() ? tuple.canonicalKey() : null,
                tuple.origins());
        Topic topic = topic(hop.spout());
        long now = world.clock.currentTimeMillis();
        Topic.Partition partition =
                topic.partitions.get(global ? 0 : visit.token().group() % topic.partitions.size());
        topic.append(
                partition,
                new SourceRecord(
                        pathFromItsParts(tuple), topic.nextOrigin(partition), visit.token(), now, now, relayed));
    }

    /** As the reader of a compact parcel puts it together. */
    private String pathFromItsParts(Delivery tuple) {
        if (!(tuple.message() instanceof KafkaMessage message)) {
            return tuple.path();
        }
        ConsumerRecord<byte[], byte[]> read = message.record();
        String path =
                topic(read.topic()).partitions.get(read.partition()).records.get((int) read.offset()).id
                        + tuple.steps();
        if (!path.equals(tuple.path())) {
            throw world.broken(new AssertionError("The parts of " + tuple.path() + " make " + path));
        }
        return path;
    }

    /** Confirms the letter later, or refuses it. The topic is null for a pane or a timer, which stays in the store. */
    CompletionStage<?> writeLetter(Replica replica, Topic topic, SourceRecord record) {
        CompletableFuture<Void> written = new CompletableFuture<>();
        replica.later(() -> {
            if (isDown() || world.fault(3)) {
                written.completeExceptionally(Faults.OUTAGE);
                return;
            }
            if (topic != null) {
                topic.deadLetters.add(record);
            }
            written.complete(null);
        });
        return written;
    }

    /** A topic's progress as one replica learns it: now and then a little late, and not at all in an outage. */
    Progress progressOf(Topic topic, Scheduler replicaClock) {
        return new Progress() {
            private Reading last;

            @Override
            public Reading latest() {
                long askedAt = replicaClock.currentTimeMillis() - 1;
                if (isDown()) {
                    last = null;
                } else if (last == null
                        || (askedAt > last.askedAt() && (askedAt - last.askedAt() > 1_500 || world.dice.chance(0.7)))) {
                    last = new Reading(askedAt, topic.progress());
                }
                return last;
            }
        };
    }
}
