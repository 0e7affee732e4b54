package dev.kedge.harness;

import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends generated events at a fixed rate, from a thread of its own. The producer waits out any outage and keeps each
 * partition in order, so no event has a right to be late.
 */
final class SteadyTraffic implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Shop shop;
    private final Producer<byte[], byte[]> producer;
    private final CompletableFuture<List<Event>> sent;
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private volatile boolean stopped;

    SteadyTraffic(Shop shop, Iterator<Event> events, int perSecond) {
        this.shop = shop;
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                shop.cluster().bootstrapServers(),
                "delivery.timeout.ms",
                Integer.MAX_VALUE,
                "max.block.ms",
                Integer.MAX_VALUE,
                "max.in.flight.requests.per.connection",
                1,
                "enable.metrics.push",
                false);
        this.producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        this.sent = CompletableFuture.supplyAsync(
                () -> send(events, perSecond), task -> new Thread(task, "steady-traffic").start());
    }

    /** Stops, moves every partition's time past the last window, and returns all that was sent. */
    Workload finish() {
        stopped = true;
        List<Event> events = sent.join();
        producer.close(PATIENCE);
        if (failure.get() != null) {
            throw new IllegalStateException("The harness could not send an event", failure.get());
        }
        Traffic.endInput(shop, events.get(events.size() - 1));
        return Workload.of(events);
    }

    @Override
    public void close() {
        stopped = true;
        producer.close(Duration.ZERO);
    }

    private List<Event> send(Iterator<Event> source, int perSecond) {
        List<Event> events = new ArrayList<>();
        Sequences sequences = new Sequences();
        long start = System.nanoTime();
        while (!stopped) {
            Event event = source.next();
            events.add(event);
            sequences.around(event).forEach(this::send);
            Pace.sleepUntil(start + TimeUnit.SECONDS.toNanos(events.size()) / perSecond);
        }
        return events;
    }

    private void send(Event event) {
        var unused = producer.send(Topics.record(event.topic(), event.orderId(), event.json()), (where, refusal) -> {
            if (refusal != null) {
                failure.set(refusal);
            }
        });
    }
}
