package dev.kedge.internal.simulation;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.MapJson;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.ValueJson;
import dev.kedge.internal.state.outbox.RefusedLetters;
import dev.kedge.internal.state.outbox.TopicOutbox;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.MemoryStore;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.OutboxStore;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import dev.kedge.internal.window.DueLetters;
import dev.kedge.internal.window.StatefulBolt;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** The memory store that all replicas share, behind connections that fail. */
final class Database {

    static final JsonMapper MAPPER = JsonMapper.builder().build();

    private static final JsonCodec JSON = new JsonCodec(MAPPER);

    private final World world;
    private final Store store = new MemoryStore();
    private final Storage direct;

    /** What has been written, and what is left in the end. */
    final Contents contents;

    /** Whether sweepers find nothing while there are faults, as if they were slow. That leaves sweeps to tuples. */
    private final boolean sweepersLag;

    private long downUntil;
    private boolean loading;

    Database(World world) {
        this.world = world;
        this.direct = storage(store, world.clock);
        this.contents = new Contents(world, direct);
        this.sweepersLag = world.dice.chance(0.4);
    }

    private Storage storage(Store connection, Scheduler scheduler) {
        return new Storage(connection, "simulation", world.layout.declared, JSON, scheduler);
    }

    Storage connect(Replica replica, Scheduler scheduler) {
        InvocationHandler faulty = (proxy, method, arguments) -> call(replica, method, arguments);
        return storage(
                (Store) Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, faulty),
                scheduler);
    }

    OutboxStore connectToOutboxes(Replica replica) {
        InvocationHandler faulty = (proxy, method, arguments) -> call(replica, method, arguments);
        return (OutboxStore)
                Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {OutboxStore.class}, faulty);
    }

    private Object call(Replica replica, Method method, Object[] arguments) throws Throwable {
        boolean commit = method.getName().equals("write") || method.getName().equals("append");
        if (commit) {
            replica.perhapsKill(0.05, Event.KILLED_BEFORE_COMMIT);
        } else if (method.getName().equals("delete")) {
            replica.perhapsKill(0.5, Event.KILLED_BEFORE_PANE_IS_DELETED);
        }
        if (!replica.isAlive() || world.clock.nanoTime() < downUntil) {
            throw Faults.OUTAGE;
        }
        if (world.fault(commit ? 1 : 0.3)) {
            if (commit) {
                world.note(Event.FAILED_COMMIT);
            }
            RuntimeException fault = world.dice.pick(Faults.OUTAGE, Faults.OUTAGE, Faults.ORDINARY);
            throw commit && loading ? Faults.OUTAGE : fault;
        }
        if (sweepersLag
                && !world.isCalm()
                && method.getName().equals("due")
                && ((Namespace) arguments[0]).kind().isMap()) {
            return List.of();
        }
        Object result = invoke(method, arguments);
        if (commit && result.equals(true)) {
            contents.written((Changes) arguments[0]);
        } else if (method.getName().equals("entries") && arguments[3].equals(((List<?>) result).size())) {
            world.note(Event.LARGE_MAP_READ_IN_PAGES);
        }
        if (commit) {
            afterCommit(replica, !Boolean.FALSE.equals(result));
        } else if (method.getName().equals("purgeMarks") && !result.equals(0)) {
            world.note(Event.MARKS_EXPIRED);
        } else if (world.fault(0.1)) {
            throw Faults.OUTAGE;
        }
        return result;
    }

    private void afterCommit(Replica replica, boolean written) {
        if (!written) {
            world.note(Event.FENCED);
        } else if (world.fault()) {
            world.note(Event.UNCERTAIN_COMMIT);
            throw Faults.OUTAGE;
        } else {
            replica.perhapsKill(0.1, Event.KILLED_BEFORE_EMIT);
        }
    }

    private Object invoke(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(method.getDeclaringClass() == OutboxStore.class ? store.outboxes() : store, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** A load may write earlier calls. It forgets one that is refused for good, so only outages strike those writes. */
    void load(Runnable load) {
        loading = true;
        try {
            load.run();
        } finally {
            loading = false;
        }
    }

    void failFor(Duration time) {
        downUntil = world.clock.nanoTime() + time.toNanos();
    }

    /** The bolt as state and windows know it. */
    StatefulBolt describe(Node node, Storage storage) {
        long retention = Settings.RETENTION.toMillis();
        ValueJson state = node.has(Node.Trait.STATE) && !node.has(Node.Trait.MAP_ONLY)
                ? storage.values(node.name(), String.class)
                : null;
        MapJson map = node.has(Node.Trait.MAP) ? new MapJson(storage, node.name(), Long.class, String.class) : null;
        DedupRules rules = new DedupRules(
                "handle",
                state,
                map,
                node.has(Node.Trait.IDEMPOTENT),
                node.has(Node.Trait.BUSINESS_KEY) ? List.of("name") : List.of(),
                retention,
                null);
        Map<Edge, DedupRules> inputs = new LinkedHashMap<>();
        world.layout.declared.inputsOf(node.name()).forEach(edge -> inputs.put(edge, rules));
        boolean inPlace = node.has(Node.Trait.REARMS);
        DedupRules closing = new DedupRules(
                "close", inPlace ? state : null, inPlace ? map : null, false, List.of(), retention, null);
        return new StatefulBolt(
                world.layout.declared.component(node.name()),
                node.time(),
                inputs,
                node.actsOnTime() ? new StatefulBolt.Closer(Long.class, String.class, closing) : null);
    }

    /** Says whether the bolt had dead-lettered panes or expired values. */
    boolean replayDeadLetters(Node node) {
        boolean any = earliestDue(node, Namespace.Kind.DEAD) != StateRow.NEVER
                && new DueLetters(direct, describe(node, direct), JsonMapper.shared()).replayAll() > 0;
        if (any && node.time() != null) {
            world.note(Event.PANE_REPLAYED);
        }
        return any;
    }

    RefusedLetters refusedLetters(Node sink) {
        return new RefusedLetters(store.outboxes(), direct.application(), sink.name(), world.clock, () -> {});
    }

    /** Whether its outbox has records. Until a sender has made the outbox, it has none. */
    boolean hasUnsent(Node sink) {
        String outbox = TopicOutbox.prefixOf(direct.application()) + sink.name();
        return store.outboxes().names(outbox).contains(outbox)
                && !store.outboxes().status(outbox, 0).contents().isEmpty();
    }

    /** When the first of the bolt's panes or timers is due that has yet to be delivered. */
    long earliestDue(Node node) {
        return node.time() == null
                ? Math.min(earliestDue(node, Namespace.Kind.VALUE), earliestDue(node, Namespace.Kind.EXPIRED))
                : Math.min(earliestDue(node, node.time().kind()), earliestDue(node, Namespace.Kind.PANE));
    }

    private long earliestDue(Node node, Namespace.Kind kind) {
        return store.earliestDue(direct.namespace(node.name(), kind));
    }

    long watermark(Node node) {
        return store.watermark(direct.nameOf(node.name()));
    }
}
