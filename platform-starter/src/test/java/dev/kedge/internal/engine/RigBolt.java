package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A bolt or sink of a {@link Rig}. Until it is told otherwise, it has one task that acks and emits nothing. */
public final class RigBolt {

    private final String name;
    private final List<Edge> edges = new ArrayList<>();
    private final Map<Edge, Handler> ownHandlers = new HashMap<>();
    private final List<TaskFactory.Ticker> tickers = new ArrayList<>();
    private final Queue<String> calls = new ConcurrentLinkedQueue<>();
    private final Queue<Delivery> tuples = new ConcurrentLinkedQueue<>();
    private List<Stream> streams = List.of(Stream.of(Stream.DEFAULT, Item.class));
    private int tasks = 1;
    private int concurrency = 1;
    private boolean stateful;
    private CustomGrouping custom;
    private Step step = call -> null;
    private Handler.Mode mode = Handler.Mode.AUTO;
    private RetryRules retry = Rig.RETRY;
    private Handler.Batching batching;
    private RateLimiter limiter;
    private IntFunction<UnaryOperator<Handler>> wrappers = task -> UnaryOperator.identity();
    private boolean recording = true;

    /** A step that returns no stage. */
    public interface Action {

        void run(Call call) throws Throwable;

        default Step asStep() {
            return call -> {
                run(call);
                return null;
            };
        }
    }

    RigBolt(String name) {
        this.name = name;
    }

    public RigBolt from(String source) {
        return from(source, Grouping.INHERIT);
    }

    public RigBolt from(String source, Grouping grouping, String... groupBy) {
        return from(source, Stream.DEFAULT, grouping, groupBy);
    }

    public RigBolt from(String source, String stream, Grouping grouping, String... groupBy) {
        edges.add(
                new Edge(source, stream, name, grouping, List.of(groupBy), false, Object.class, stateful, name, null));
        return this;
    }

    /** For its inputs with {@link Grouping#CUSTOM}. */
    public RigBolt choosingBy(CustomGrouping grouping) {
        custom = grouping;
        return this;
    }

    /** Marks the inputs that are added after this. */
    public RigBolt stateful() {
        stateful = true;
        return this;
    }

    public RigBolt emits(Stream... outputs) {
        streams = List.of(outputs);
        return this;
    }

    public RigBolt tasks(int parallelism) {
        tasks = parallelism;
        return this;
    }

    public RigBolt concurrency(int calls) {
        concurrency = calls;
        return this;
    }

    public RigBolt retry(RetryRules rules) {
        retry = rules;
        return this;
    }

    public RigBolt batch(int size, Duration maxWait) {
        batching = new Handler.Batching(size, maxWait);
        return this;
    }

    public RigBolt limitedBy(RateLimiter limit) {
        limiter = limit;
        return this;
    }

    public RigBolt ledger(Ledger ledger) {
        return wrapped(task -> handler -> handler.committedBy(ledger));
    }

    /** Lets each task of each run change its handler, as state does. */
    public RigBolt wrapped(IntFunction<UnaryOperator<Handler>> byTask) {
        wrappers = byTask;
        return this;
    }

    public RigBolt tick(Duration period, Action action) {
        tickers.add(new TaskFactory.Ticker("tick", period, action.asStep()));
        return this;
    }

    /** Keeps no record of calls, and so leaves plain calls as plain as they are in an application. */
    public RigBolt unrecorded() {
        recording = false;
        return this;
    }

    public RigBolt auto(Action action) {
        return handle(Handler.Mode.AUTO, action.asStep());
    }

    /** Emits each input as it is. */
    public RigBolt passOn() {
        return auto(call -> call.emit(0, call.payload()));
    }

    public RigBolt manual(Action action) {
        return handle(Handler.Mode.MANUAL, action.asStep());
    }

    /** Leaves acking to the test, which finds the tuples in {@link #tuples}. */
    public RigBolt holding() {
        return manual(call -> {});
    }

    public RigBolt stage(Step returningStage) {
        return handle(Handler.Mode.STAGE, returningStage);
    }

    public RigBolt sink(Sink sink) {
        return handle(Handler.Mode.SINK, Handler.of(sink, retry).step());
    }

    public RigBolt handle(Handler.Mode how, Step with) {
        mode = how;
        step = with;
        return this;
    }

    /** Gives the input that was added last a handler of its own. */
    public RigBolt handlingLastInput(Handler handler) {
        ownHandlers.put(edges.get(edges.size() - 1), handler);
        return this;
    }

    /** The payload of each attempt so far, as text; that of a batch is like {@code a+b+c}. */
    public List<String> calls() {
        return List.copyOf(calls);
    }

    /** The inputs of each attempt so far. */
    public List<Delivery> tuples() {
        return List.copyOf(tuples);
    }

    /** The latest input with this payload. */
    public Delivery tuple(String payload) {
        return tuples.stream()
                .filter(tuple -> tuple.payload().toString().equals(payload))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    Component component() {
        return mode == Handler.Mode.SINK
                ? Component.sink(name, name, tasks)
                : new Component(name, Component.Kind.BOLT, name, tasks, concurrency, streams, null, null);
    }

    List<Edge> edges() {
        return edges;
    }

    CustomGrouping grouping() {
        return custom;
    }

    TaskFactory.OfBolt parts(int task) {
        Step recorded = call -> {
            tuples.addAll(call.inputs());
            calls.add(String.join(
                    "+",
                    call.inputs().stream()
                            .map(input -> input.payload().toString())
                            .toList()));
            return step.run(call);
        };
        Handler handler = wrappers.apply(task)
                .apply(new Handler(recording ? recorded : step, mode, retry, batching, null, limiter));
        Map<Edge, Handler> handlers = new HashMap<>();
        edges.forEach(edge -> handlers.put(edge, ownHandlers.getOrDefault(edge, handler)));
        return new TaskFactory.OfBolt(handlers, tickers);
    }
}
