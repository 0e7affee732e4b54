package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Invoker;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.LateTuples;
import dev.kedge.internal.state.StateLedger;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.window.StatefulBolt;
import dev.kedge.internal.window.TimerServices;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run's parts with ledgers around the stateful handlers, and with the feeds of panes and timers. */
final class StateTaskFactory extends ForwardingTaskFactory {

    private final RunContext run;
    private final TimerServices timekeeping;
    private final Map<String, Guarded> guarded = new HashMap<>();

    private record Guarded(StatefulBolt bolt, StateLedger ledger) {}

    StateTaskFactory(
            TaskFactory earlier,
            RunContext run,
            Storage storage,
            List<StatefulBolt> bolts,
            TimerServices timekeeping,
            Duration linger,
            Commits commits) {
        super(earlier);
        this.run = run;
        this.timekeeping = timekeeping;
        Set<String> timerSpouts = bolts.stream()
                .filter(bolt -> bolt.time() == null && bolt.closer() != null)
                .map(bolt -> StatefulBolt.dueEdge(bolt.component()).source())
                .collect(Collectors.toUnmodifiableSet());
        Map<String, TimeRules> timed = new HashMap<>();
        bolts.forEach(bolt -> timed.computeIfAbsent(bolt.name(), name -> bolt.time()));
        for (StatefulBolt bolt : bolts) {
            Map<Edge, DedupRules> inputs = new HashMap<>(bolt.inputs());
            if (bolt.closer() != null) {
                inputs.put(StatefulBolt.dueEdge(bolt.component()), bolt.closer().rules());
            }
            LateTuples late = new LateTuples(
                    run.definition().declarations().topology(), bolt.name(), timed, timerSpouts, storage.scheduler());
            guarded.put(
                    bolt.name(),
                    new Guarded(
                            bolt,
                            new StateLedger(
                                    storage,
                                    bolt.component(),
                                    bolt.time(),
                                    inputs,
                                    upstreamOf(bolt.name(), run.definition().declarations()),
                                    late,
                                    linger,
                                    Objects.requireNonNull(commits.byBolt().get(bolt.name())))));
        }
    }

    static StateLedger.Upstream upstreamOf(String step, Declarations declarations) {
        Set<String> above = declarations.topology().namesAbove(step);
        return new StateLedger.Upstream(
                declarations.topology().spoutsAbove(step).stream()
                        .filter(spout -> spout.kind() == Component.Kind.BROADCAST_SPOUT)
                        .map(Component::name)
                        .collect(Collectors.toUnmodifiableSet()),
                declarations.components().stream()
                        .filter(each -> above.contains(each.name()))
                        .flatMap(each -> each.operations(Operation.Role.HANDLER).stream())
                        .anyMatch(handler -> handler.batching() != null || handler.mode() == Handler.Mode.MANUAL),
                declarations.components().stream()
                        .filter(each -> above.contains(each.name())
                                && !StatefulBolts.guarded(each).isEmpty())
                        .map(Declaration::name)
                        .collect(Collectors.toUnmodifiableSet()));
    }

    /** A stateful task waits for the store anyway, and each new thread that writes there adds a row. */
    @Override
    public boolean keepsThreads(Component component) {
        return guarded.containsKey(component.name()) || super.keepsThreads(component);
    }

    /** A job that has ended once it has succeeded. */
    long recordGraph() {
        guarded.values().forEach(each -> each.ledger().recordGraph());
        return Scheduler.NEVER;
    }

    Optional<Edge> inputFor(String bolt, String tupleId) {
        return Optional.ofNullable(guarded.get(bolt))
                .flatMap(each -> each.ledger().inputFor(tupleId));
    }

    List<String> troubles() {
        return Stream.concat(
                        timekeeping.troubles().stream(),
                        guarded.values().stream().flatMap(each -> each.ledger().troubles().stream()))
                .toList();
    }

    @Override
    public OfSpout<?> spout(Component spout, int task) {
        Optional<Feed<?>> due = timekeeping.dueFeed(spout.name());
        return due.isPresent()
                ? new OfSpout<>(due.get(), null, run.definition().retry(spout.name()))
                : followed(spout, task, super.spout(spout, task));
    }

    private <M> OfSpout<M> followed(Component spout, int task, OfSpout<M> parts) {
        return new OfSpout<>(timekeeping.follow(spout.name(), task, parts.feed()), parts.reader(), parts.retry());
    }

    @Override
    public OfBolt bolt(Component bolt, int task) {
        OfBolt plain = super.bolt(bolt, task);
        Guarded state = guarded.get(bolt.name());
        if (state == null) {
            return plain;
        }
        BinaryOperator<Object> merge =
                run.definition().declarations().get(bolt.name()).operations(Operation.Role.MERGE).stream()
                        .map(method -> Invoker.merging(method.signature(), run.instance(bolt.name(), task)))
                        .findFirst()
                        .orElse(null);
        IdentityHashMap<Handler, Handler> wrapped = new IdentityHashMap<>();
        Map<Edge, Handler> handlers = new HashMap<>(plain.handlers());
        handlers.replaceAll((edge, handler) -> state.bolt().inputs().containsKey(edge.declared())
                ? wrapped.computeIfAbsent(
                        handler, plainHandler -> state.ledger().guard(plainHandler, merge))
                : handler);
        Optional<Operation> closer =
                StatefulBolts.closer(run.definition().declarations().get(bolt.name()));
        if (closer.isPresent()) {
            Handler method = run.handler(bolt.name(), closer.get(), task);
            handlers.put(
                    StatefulBolt.dueEdge(bolt),
                    state.ledger().guard(method.with(TimerServices.closing(method.step())), merge));
        }
        return new OfBolt(handlers, plain.tickers());
    }
}
