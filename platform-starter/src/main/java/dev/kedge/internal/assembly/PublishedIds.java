package dev.kedge.internal.assembly;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.binding.Signature;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.state.store.RowDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The identity of the tuples that are published with {@code exactlyOnce} or {@code idHeader}. Both need a tuple to have
 * the same id each time that it comes. Start-up refuses the streams whose methods do not give that, and {@link
 * #requireStable} the tuples that only running shows.
 */
final class PublishedIds {

    /** The form of the header's value. This is a stored format. */
    private static final String VERSION = "1:";

    private static final String OR_BUSINESS_KEY =
            ", or pass the stream through a bolt that names a business key with @Idempotent.";

    private final Declarations declarations;

    /** As a component and its stream. */
    private final Set<List<String>> visited = new HashSet<>();

    private final List<String> faults = new ArrayList<>();

    private PublishedIds(Declarations declarations) {
        this.declarations = declarations;
    }

    static boolean areNeededBy(Publication publication) {
        return publication.exactlyOnce() || publication.idHeader();
    }

    /** The topology may be unsound. */
    static void check(Declarations declarations, Problems problems) {
        for (Publication publication : declarations.publications()) {
            Edge edge = publication.edge();
            if (areNeededBy(publication)) {
                PublishedIds walk = new PublishedIds(declarations);
                walk.visit(edge);
                walk.faults.forEach(fault -> problems.add(
                        edge.where(),
                        "%s needs tuples with a stable identity, but those for '%s' have none. They come from %s"
                                .formatted(attributeOf(publication), publication.topic(), fault)));
            }
        }
    }

    private static String attributeOf(Publication publication) {
        return publication.exactlyOnce() ? "exactlyOnce" : "idHeader";
    }

    private void visit(Edge edge) {
        Declaration source = declarations.find(edge.source()).orElse(null);
        if (source == null || !visited.add(List.of(edge.source(), edge.stream()))) {
            return;
        }
        List<Operation> emitters = source.operations().stream()
                .filter(method -> method.signature().emitsOn(edge.stream()))
                .toList();
        // No method emits on a late stream, whose tuples are the handlers' inputs.
        for (Operation method : emitters.isEmpty() ? source.operations(Operation.Role.HANDLER) : emitters) {
            String fault = faultOf(method, edge.stream());
            if (fault != null) {
                faults.add(method.where() + ", " + fault + OR_BUSINESS_KEY);
            } else if (method.idempotency() == null
                    || method.idempotency().fields().isEmpty()) {
                method.edges().forEach(this::visit);
            }
        }
    }

    private static @Nullable String faultOf(Operation method, String stream) {
        Signature signature = method.signature();
        if (method.role() == Operation.Role.TICK) {
            return "a @Tick, which no replay runs again. Emit them from a @WindowEnd or an @OnExpire";
        }
        if (method.manualAck() && signature.emitsOn(stream)) {
            return "a manualAck handler, which may anchor them to other tuples in each replay. Return a CompletionStage"
                    + " in place of manualAck";
        }
        boolean returnsForAll =
                returnsOn(signature, stream) && signature.result().shape() != Signature.Shape.PER_INPUT;
        boolean emitsForAll = hasEmitterOf(signature, stream) && !signature.takes(Signature.Takes.TUPLES);
        return method.batching() != null && (returnsForAll || emitsForAll)
                ? "a whole @Batch, which has other tuples in each replay. Return a List with an element for each input, take"
                        + " List<Tuple> and emit anchoredTo one of them"
                : null;
    }

    private static boolean returnsOn(Signature signature, String stream) {
        return signature.result().shape() != Signature.Shape.NOTHING
                && signature.result().stream().equals(stream);
    }

    private static boolean hasEmitterOf(Signature signature, String stream) {
        return signature.arguments().stream()
                .anyMatch(argument -> argument.takes() == Signature.Takes.EMITTER
                        && argument.stream().equals(stream));
    }

    /**
     * Returns the id that the tuple has in every replay. One without a record has no replay, so its id is as good.
     *
     * @throws NonRetryableException if a replay would give it another id
     */
    static String requireStable(Delivery tuple, Publication publication) {
        String path = tuple.path();
        if (!TupleIds.isStable(path) && !tuple.origins().isEmpty()) {
            throw new NonRetryableException(
                    "%s needs tuples with a stable identity, but this one for '%s' descends from several anchors or a whole batch. Emit it anchoredTo one tuple%s"
                            .formatted(attributeOf(publication), publication.topic(), OR_BUSINESS_KEY));
        }
        return TupleIds.logical(path);
    }

    /** The value of the header {@code kedge-tuple-id}. */
    static String headerOf(String application, String tupleId) {
        return VERSION + RowDigest.of("published", application, tupleId);
    }
}
