package dev.kedge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends a list of events to a shop in order, a share at a time, so that each fault meets work in flight. */
public final class Traffic {
    /** Decides when faults strike. A run prints it; repeat it with {@code -Dharness.seed}. */
    static final long SEED = Long.getLong("harness.seed", System.nanoTime());

    /** The merchant of the events that are not the workload's: {@link Sequences}, and those that only move time on. */
    static final String HARNESS = "the harness";

    private static final int DRIP = 10;
    private static final int BURSTS_PER_SHARE = 40;
    private static final long BURST_INTERVAL = TimeUnit.MILLISECONDS.toNanos(75);

    private final Shop shop;
    private final Outputs outputs;
    private final List<Event> events;
    private final int share;
    private final Random random = new Random(SEED);
    private final Sequences sequences = new Sequences();
    private int sent;
    private int dripped;

    /** @param shares the most times that {@link #flow} will be called */
    public Traffic(Shop shop, List<Event> events, int shares) {
        this.shop = shop;
        this.outputs = new Outputs(shop.topics());
        this.events = events;
        this.share = events.size() / (shares + 1);
        shop.note("Seed " + SEED);
    }

    /**
     * Sends part of a share and waits for a window to close, which shows that the shop has got over the last fault. Then
     * sends more at a steady pace, and returns at a random moment, with records being read, folded and committed and
     * windows being closed. Strike at once.
     */
    public void flow() {
        long closed = outputs.count("gmv");
        sendNext(share / 2);
        shop.await("a window to close", () -> outputs.count("gmv") > closed);
        for (int bursts = BURSTS_PER_SHARE / 2 + random.nextInt(BURSTS_PER_SHARE / 2); bursts > 0; bursts--) {
            LockSupport.parkNanos(BURST_INTERVAL);
            sendNext(share / 2 / BURSTS_PER_SHARE);
        }
    }

    /** Sends a few events, to keep work in flight while a scenario waits. All drips together use at most a share. */
    public void drip() {
        int count = Math.min(DRIP, share - dripped);
        dripped += count;
        sendNext(count);
    }

    /** Sends the rest, then moves every partition's time past the last window. */
    public void finish() {
        sendNext(events.size() - sent);
        endInput(shop, events.get(events.size() - 1));
    }

    /** Moves every partition's time past the window of the last event. */
    static void endInput(Shop shop, Event last) {
        Instant nextDay = last.time().plus(Duration.ofDays(1));
        List<ProducerRecord<byte[], byte[]>> markers = new ArrayList<>();
        for (String topic : List.of(Event.ORDERS, Event.REFUNDS)) {
            for (int partition = 0; partition < Shop.PARTITIONS; partition++) {
                Event marker = new Event(topic, "end-" + partition, HARNESS, 1, nextDay);
                markers.add(new ProducerRecord<>(
                        topic,
                        partition,
                        marker.orderId().getBytes(UTF_8),
                        marker.json().getBytes(UTF_8)));
            }
        }
        shop.topics().sendAll(markers);
        shop.note("All is sent");
    }

    /** Sends events at once, and returns when the broker has them. */
    public static void send(Shop shop, List<Event> events) {
        shop.topics()
                .sendAll(events.stream()
                        .map(event -> Topics.record(event.topic(), event.orderId(), event.json()))
                        .toList());
    }

    private void sendNext(int count) {
        send(
                shop,
                events.subList(sent, sent + count).stream()
                        .map(sequences::around)
                        .flatMap(List::stream)
                        .toList());
        sent += count;
    }
}
