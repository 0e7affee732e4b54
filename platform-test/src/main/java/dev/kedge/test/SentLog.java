package dev.kedge.test;

import dev.kedge.internal.spi.Rewinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** All that a test has sent, and the feeds that it goes to. A spout's offsets count its own records. */
final class SentLog implements Rewinds {
    private final List<Sent> log = new ArrayList<>();
    private final Map<String, SentFeed> feeds = new HashMap<>();

    /** By spout, what the next run must begin with. */
    private final Map<String, List<Sent>> rewound = new HashMap<>();

    private long lastReplay;

    int size() {
        return log.size();
    }

    void append(Sent sent) {
        log.add(sent);
        deliver(sent);
    }

    void deliver(Sent sent) {
        feedOf(sent.origin().spout()).add(sent);
    }

    void redeliver(Runnable afterEach) {
        for (Sent sent : log) {
            deliver(sent);
            afterEach.run();
        }
    }

    /** Takes a new run's feed. After a reset, it gets what a broker would give it. */
    void connect(String spout, boolean broadcast, SentFeed feed) {
        SentFeed earlier = feeds.put(spout, feed);
        List<Sent> replayed = rewound.remove(spout);
        if (earlier != null && replayed != null) {
            Stream.concat(replayed.stream(), (broadcast ? recordsOf(spout) : earlier.unfinished()).stream())
                    .forEach(feed::add);
        }
    }

    private SentFeed feedOf(String spout) {
        return Objects.requireNonNull(feeds.get(spout));
    }

    private List<Sent> recordsOf(String spout) {
        return log.stream().filter(sent -> sent.origin().spout().equals(spout)).toList();
    }

    @Override
    public List<Range> plan(String spout, Instant since) {
        List<Sent> records = recordsOf(spout);
        List<Sent> unfinished = feedOf(spout).unfinished();
        long until =
                records.stream().takeWhile(sent -> !unfinished.contains(sent)).count();
        long from = records.stream()
                .takeWhile(sent -> sent.timestamp() < since.toEpochMilli())
                .count();
        return List.of(new Range(spout, spout, 0, Math.min(from, until), until));
    }

    @Override
    public boolean hasStopped(String spout) {
        return feedOf(spout).isIdle();
    }

    @Override
    public void rewind(List<Range> ranges, long replay) {
        if (replay != lastReplay) {
            lastReplay = replay;
            feeds.keySet().forEach(spout -> rewound.put(spout, List.of()));
            for (Range range : ranges) {
                rewound.put(
                        range.spout(),
                        recordsOf(range.spout()).subList((int) range.from(), (int) range.until()).stream()
                                .map(sent -> sent.inReplay(replay))
                                .toList());
            }
        }
    }

    @Override
    public long remaining(List<Range> ranges) {
        return ranges.stream()
                .flatMap(range -> feedOf(range.spout()).unfinished().stream())
                .filter(sent -> sent.replay() == lastReplay)
                .count();
    }
}
