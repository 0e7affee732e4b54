package dev.kedge.internal.state;

import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.store.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One bolt's {@link WalkHistory} in the store. A replica adds its graph before it writes a mark, and each round reads
 * the row after its marks. So a round knows the walk of every mark that it could have found. Thread-safe.
 */
final class RecordedWalks {
    private static final Logger LOG = LoggerFactory.getLogger(RecordedWalks.class);

    /** A graph of many diamonds has exponentially many. */
    static final int MOST_WALKS = 500;

    private final Storage storage;
    private final String bolt;
    private final List<Edge> edges;
    private final WalkHistory.Graph graph;
    private final VersionedRow<WalkHistory> row;
    private volatile @Nullable Known known;

    private record Known(@Nullable Long version, EarlierRoutes routes) {}

    /** @param inputs those that take effect once, as declared */
    RecordedWalks(Storage storage, String bolt, Collection<Edge> inputs, StateLedger.Upstream upstream) {
        Topology topology = storage.topology();
        Set<String> stateful = upstream.stateful();
        this.storage = storage;
        this.bolt = storage.nameOf(bolt);
        this.row = rowOf(storage, this.bolt);
        this.edges = topology.inputsOf(bolt).stream().filter(inputs::contains).toList();
        List<Walk> walks = Walk.into(edges, topology, name -> upstream.merges() || stateful.contains(name))
                .distinct()
                .limit(MOST_WALKS + 1)
                .toList();
        if (walks.size() > MOST_WALKS) {
            LOG.warn(
                    "Tuples reach '{}' in more than {} ways, so Kedge does not record them. A record that comes again after"
                            + " the graph above it has changed will be applied again",
                    bolt,
                    MOST_WALKS);
        }
        this.graph = new WalkHistory.Graph(
                walks.size() > MOST_WALKS ? List.of() : walks,
                stateful.stream().map(topology::storedNameOf).collect(Collectors.toSet()),
                topology.components().stream().map(Component::storedName).collect(Collectors.toSet()));
    }

    static VersionedRow<WalkHistory> rowOf(Storage storage, String storedName) {
        return new VersionedRow<>(storage, "__walks", storedName, WalkHistory.class, WalkHistory.VERSION);
    }

    UUID rowId() {
        return row.id();
    }

    /** Adds this replica's graph first, if the store lacks it. */
    EarlierRoutes routes() {
        Known last = known;
        return (last == null ? record() : last).routes();
    }

    /** The input that brings, in this graph, the tuple that has this logical id in another. */
    Optional<Edge> inputFor(String id) {
        List<Walk> alike = routes().walksLike(id);
        // The other graph may have been recorded since this replica last looked.
        return (alike.isEmpty() ? record().routes().walksLike(id) : alike)
                .stream()
                        .filter(graph.walks()::contains)
                        .flatMap(walk -> edges.stream().filter(edge -> walk.endsWith(edge, storage.topology())))
                        .findFirst();
    }

    /** It takes no lock, so that a task that waits for the store is seen to. */
    private Known record() {
        Known last = null;
        while (last == null) {
            VersionedRow.Read<WalkHistory> stored = row.read();
            WalkHistory history = stored.value() == null ? WalkHistory.EMPTY : stored.value();
            if (history.graphs() > 0 && history.has(graph)) {
                last = new Known(stored.version(), new EarlierRoutes(history));
            } else {
                boolean hasOlderMarks = history.graphs() == 0 && storage.store().hasMarks(bolt);
                row.replace(stored, history.with(graph, storage.scheduler().currentTimeMillis(), hasOlderMarks));
            }
        }
        known = last;
        return last;
    }

    /** Has a round planned again if another graph has been recorded since these routes were. */
    void check(EarlierRoutes planned, Snapshot read) {
        Known last = known;
        if (last == null || !last.routes().equals(planned) || !row.isAt(last.version(), read)) {
            known = last != null && last.routes().equals(planned) ? null : last;
            throw new Ledger.Conflict("Another graph has been recorded");
        }
    }
}
