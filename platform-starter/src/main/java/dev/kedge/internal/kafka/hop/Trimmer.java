package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.kafka.Logins;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;

/** Deletes the finished records of hop topics. Every replica does, since doing it twice does no harm. */
final class Trimmer {

    private final List<Hop> hops;
    private final Logins deleters;

    /** For the thread that calls {@link #trim}. */
    private final Map<TopicPartition, Long> lastRound = new HashMap<>();

    Trimmer(List<Hop> hops, Logins deleters) {
        this.hops = hops;
        this.deleters = deleters;
    }

    /** Stays a round behind the commits, so that a replica that has just lost a partition does not find records gone. */
    void trim(Admin admin) {
        trim(admin, span -> {
            Long before = lastRound.put(span.partition(), span.committed());
            return before == null ? span.start() : Math.min(before, span.committed());
        });
    }

    /** For a shutdown: Kafka forgets an empty group's commits after some days, and what is left is a backlog again. */
    void trimFully(Admin admin) {
        trim(admin, HopLog.Span::committed);
    }

    private void trim(Admin admin, ToLongFunction<HopLog.Span> upTo) {
        hops.forEach(hop -> delete(HopLog.of(admin, hop.topic()).spans(), upTo));
    }

    void delete(List<HopLog.Span> spans, ToLongFunction<HopLog.Span> upTo) {
        Map<TopicPartition, RecordsToDelete> finished = new HashMap<>();
        for (HopLog.Span span : spans) {
            long offset = upTo.applyAsLong(span);
            if (offset > span.start()) {
                finished.put(span.partition(), RecordsToDelete.beforeOffset(offset));
            }
        }
        if (!finished.isEmpty()) {
            deleters.tell(deleter -> deleter.deleteRecords(finished).all());
        }
    }
}
