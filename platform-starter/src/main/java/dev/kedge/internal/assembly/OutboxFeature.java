package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.OutboxAppender;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.outbox.RefusedLetters;
import dev.kedge.internal.state.outbox.TopicOutbox;
import dev.kedge.internal.state.store.OutboxStore;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/**
 * Publishing exactly once. It opens before state does, so that what it puts around a handler runs inside that handler's
 * transaction. A topology that publishes nothing so does not ask for the store, unless an earlier release has left an
 * outbox in it.
 */
public final class OutboxFeature implements Feature, Outboxes, Troubles {

    public static final int ORDER = STATE - 2;

    private final Supplier<Store> store;
    private final StateFeature state;
    private final Options options;
    private final BeanFactory beans;
    private final HandlerTransactions transactions;

    private volatile List<Entry> entries = List.of();
    private volatile Map<String, LetterStore> letters = Map.of();
    private volatile @Nullable OutboxRun running;

    /**
     * What the application's properties and database give.
     *
     * @param resume the incidents after which publishing goes on
     * @param mayHaveOutboxes says, without opening the store, whether it has any whose name starts with a prefix
     */
    public record Options(long maxBytes, Set<String> resume, Duration retention, Predicate<String> mayHaveOutboxes) {}

    public OutboxFeature(Supplier<Store> store, StateFeature state, Options options, BeanFactory beans) {
        this.store = store;
        this.state = state;
        this.options = options;
        this.beans = beans;
        this.transactions = new HandlerTransactions(beans);
    }

    /** Tuples that wait for the sink would be overtaken by those that a handler's transaction appends. */
    @Override
    public void check(TopologyDefinition definition, Problems problems) {
        for (Publication publication : definition.declarations().publications()) {
            if (!publication.exactlyOnce() && isAlsoPublishedOnce(publication.topic(), definition)) {
                problems.warn(
                        publication.edge().where(),
                        "it lacks exactlyOnce, which another @Publish to '%s' has, so that topic can still get repeats."
                                .formatted(publication.topic()));
            }
            Declaration bolt = definition.declarations().get(publication.edge().source());
            List<Operation> joining = joiningHandlers(bolt, publication);
            if (!joining.isEmpty()) {
                emittersOf(bolt, publication).stream()
                        .filter(other -> !joining.contains(other))
                        .forEach(other -> problems.add(
                                other.where(),
                                ("it emits on stream '%s', which %s appends to the outbox of '%s' in its own transaction,"
                                                + " so a key's tuples could overtake each other. Make both @Idempotent and"
                                                + " @Transactional, or give each a stream and a @Publish.")
                                        .formatted(
                                                publication.edge().stream(),
                                                joining.get(0).where(),
                                                publication.topic())));
            }
        }
    }

    private static boolean isAlsoPublishedOnce(String topic, TopologyDefinition definition) {
        return definition.declarations().publications().stream()
                .anyMatch(other -> other.exactlyOnce() && other.topic().equals(topic));
    }

    private static List<Operation> emittersOf(Declaration bolt, Publication publication) {
        return bolt.operations().stream()
                .filter(method -> method.signature().emitsOn(publication.edge().stream()))
                .toList();
    }

    /** Those whose rows commit together with what they emit for the publication. */
    private List<Operation> joiningHandlers(Declaration bolt, Publication publication) {
        return emittersOf(bolt, publication).stream()
                .filter(method -> publication.exactlyOnce()
                        && method.idempotency() != null
                        && transactions.of(bolt, method) != null)
                .toList();
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        List<OutboxSink> sinks = OutboxSink.allOf(definition.declarations());
        if (sinks.isEmpty()) {
            return;
        }
        OutboxStore outboxes = store.get().outboxes();
        outboxes.requireTables();
        if (!outboxes.isDurable() && !isSlice(beans)) {
            beans.getBean(Warnings.class)
                    .add("The outboxes of exactlyOnce are in memory, so a restart can lose or repeat their records."
                            + " Keep state in a database.");
        }
        String application = Storage.storedNameOf(definition.settings().name());
        entries = sinks.stream()
                .map(sink -> new Entry(
                        sink.name(),
                        sink.destination().topic(),
                        new Totals(),
                        () -> outboxOf(sink).map(TopicOutbox::backlog).orElse(null)))
                .toList();
        letters = sinks.stream()
                .collect(Collectors.toUnmodifiableMap(
                        OutboxSink::name,
                        sink -> new RefusedLetters(
                                outboxes,
                                application,
                                sink.name(),
                                definition.scheduler(),
                                () -> outboxOf(sink).ifPresent(TopicOutbox::announce))));
    }

    private static boolean isSlice(BeanFactory beans) {
        return beans.getBeanProvider(Feature.class).stream().anyMatch(Feature::isSlice);
    }

    private Optional<TopicOutbox> outboxOf(OutboxSink sink) {
        return Optional.ofNullable(running).flatMap(run -> run.outboxOf(sink.name()));
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        TopologyDefinition definition = run.definition();
        List<OutboxSink> sinks = OutboxSink.allOf(definition.declarations());
        OutboxTargets targets = sinks.isEmpty()
                ? beans.getBeanProvider(OutboxTargets.class).getIfAvailable()
                : beans.getBean(OutboxTargets.class);
        if (targets == null) {
            return earlier;
        }
        OutboxRun opened = new OutboxRun(store, definition, targets, options);
        running = opened;
        run.onClose(() -> {
            try (opened) {
                running = null;
            }
        });
        Map<String, OutboxAppender> appenders = new HashMap<>();
        for (int i = 0; i < sinks.size(); i++) {
            OutboxSink sink = sinks.get(i);
            appenders.put(
                    sink.name(),
                    opened.start(
                            sink, state.storage().orElseThrow(), entries.get(i).totals()));
        }
        if (!isSlice(beans)) {
            opened.followFormerOutboxes(state.storage().isPresent());
        }
        return sinks.isEmpty()
                ? earlier
                : new OutboxTaskFactory(earlier, definition, targets, appenders, this::joiningHandlers);
    }

    @Override
    public Optional<LetterStore> lettersOf(String sink, TopologyDefinition definition) {
        return Optional.ofNullable(letters.get(sink));
    }

    @Override
    public List<Entry> outboxes() {
        return entries;
    }

    @Override
    public List<String> troubles() {
        OutboxRun run = running;
        return run == null ? List.of() : run.troubles();
    }
}
