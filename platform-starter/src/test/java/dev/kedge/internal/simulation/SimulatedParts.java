package dev.kedge.internal.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.kedge.CustomGrouping;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.RateLimiter;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.engine.TaskLimits;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.hop.SimulatedBarriers;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.LateTuples;
import dev.kedge.internal.state.StateLedger;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.window.StatefulBolt;
import dev.kedge.internal.window.TimerServices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/** One run of one replica: simulated handlers and topics around the real feeds, ledgers and timekeeping. */
final class SimulatedParts implements TaskFactory {

    private static final Duration BARRIER_PERIOD = ofMillis(250);

    private final World world;
    private final Replica replica;
    private final TimerServices timekeeping;
    private final SimulatedBarriers barriers;
    private final Map<String, LedgeredBolt> ledgered = new HashMap<>();
    private final Map<String, ExactlyOnceSink> outboxes = new LinkedHashMap<>();
    private final List<AccountedFeed<?>> feeds = new ArrayList<>();
    private final Map<String, RateLimiter> limiters = new HashMap<>();
    private int ticks;

    SimulatedParts(Replica replica) {
        this.world = replica.world;
        this.replica = replica;
        this.barriers = new SimulatedBarriers(replica.scheduler(), BARRIER_PERIOD);
        Storage storage = world.database.connect(replica, replica.scheduler());
        List<StatefulBolt> bolts = new ArrayList<>();
        for (Node node : world.layout.declaredNodes) {
            if (node.isLedgered()) {
                StatefulBolt bolt = world.database.describe(node, storage);
                bolts.add(bolt);
                ledgered.put(node.name(), new LedgeredBolt(replica, node, ledgerOf(bolt, storage)));
            } else if (node.has(Node.Trait.OUTBOX)) {
                bolts.add(world.database.describe(node, storage));
                outboxes.put(node.name(), new ExactlyOnceSink(replica, node, storage, upstreamOf(node.name())));
            }
        }
        this.timekeeping = new TimerServices(
                storage,
                world.layout.declared,
                bolts,
                new TimerServices.Context(
                        world.settings.idleTimeout(),
                        hops(),
                        (letter, failure) -> world.broker.writeLetter(replica, null, null),
                        Database.MAPPER));
    }

    private StateLedger ledgerOf(StatefulBolt bolt, Storage storage) {
        Map<Edge, DedupRules> inputs = new LinkedHashMap<>(bolt.inputs());
        if (bolt.closer() != null) {
            inputs.put(StatefulBolt.dueEdge(bolt.component()), bolt.closer().rules());
        }
        Map<String, TimeRules> timed = new HashMap<>();
        world.layout.declaredNodes.forEach(node -> timed.computeIfAbsent(node.name(), name -> node.time()));
        LateTuples late = new LateTuples(
                world.layout.declared, bolt.name(), timed, world.layout.timerSpouts, replica.scheduler());
        return new StateLedger(
                storage,
                bolt.component(),
                bolt.time(),
                inputs,
                upstreamOf(bolt.name()),
                late,
                world.settings.linger(),
                new Commits.Totals());
    }

    private StateLedger.Upstream upstreamOf(String component) {
        List<Node> above = world.layout.declared.namesAbove(component).stream()
                .map(world.layout::node)
                .toList();
        return new StateLedger.Upstream(
                above.stream()
                        .filter(node -> node.has(Node.Trait.BROADCAST))
                        .map(Node::name)
                        .collect(Collectors.toSet()),
                above.stream().anyMatch(node -> node.batchSize() > 0 || node.acksByHand()),
                Set.of());
    }

    private InTransit hops() {
        Map<String, List<Progress>> above = new HashMap<>();
        return component -> barriers.after(above.computeIfAbsent(
                component,
                name -> world.layout.hopsAbove(name).stream()
                        .map(hop -> world.broker.progressOf(world.broker.topic(hop.spout()), replica.scheduler()))
                        .toList()));
    }

    @Override
    public OfSpout<?> spout(Component spout, int task) {
        Node node = world.layout.node(spout.name());
        if (node.style() == Node.Style.DUE) {
            return spout(node, task, timekeeping.dueFeed(spout.name()).orElseThrow(), null);
        }
        Member member = new Member(replica, world.broker.topic(spout.name()), task);
        return spout(node, task, member.feed(), member);
    }

    private <M> OfSpout<M> spout(Node node, int task, Feed<M> real, Member member) {
        AccountedFeed<M> feed = new AccountedFeed<>(replica, node, real, member);
        feeds.add(feed);
        boolean reads = node.style() == Node.Style.READER || node.style() == Node.Style.RELAY;
        RetryRules retry = world.settings.retry();
        return new OfSpout<>(
                timekeeping.follow(node.name(), task, feed),
                reads ? Handler.of(new AutomaticBolt(replica, node), Handler.Mode.AUTO, retry) : null,
                retry);
    }

    @Override
    public OfBolt bolt(Component bolt, int task) {
        Node node = world.layout.node(bolt.name());
        Handler handler =
                node == null ? Handler.of(this::watch, world.settings.retry()) : limited(node, handlerOf(node));
        Map<Edge, Handler> handlers = new LinkedHashMap<>();
        for (Edge edge : replica.engine.topology().inputsOf(bolt.name())) {
            boolean due = world.layout.node(edge.source()).style() == Node.Style.DUE;
            handlers.put(edge, due ? ledgered.get(bolt.name()).ofDue() : handler);
        }
        boolean ticking = node != null && node.has(Node.Trait.TICKS);
        return new OfBolt(
                handlers, ticking ? List.of(new Ticker("tick", ofSeconds(1), call -> tick(node, call))) : List.of());
    }

    private Handler limited(Node node, Handler handler) {
        if (!world.settings.limits(node)) {
            return handler;
        }
        RateLimiter limiter = limiterOf(node);
        limiter.share(1, Scheduler.NEVER);
        int run = replica.run();
        return handler.limitedBy(limiter).with(call -> {
            long at = world.clock.nanoTime();
            try {
                return handler.step().run(call);
            } finally {
                if (!call.wasSkipped()) {
                    world.note(Event.RATE_LIMITED_CALL);
                    world.tell(replica, guarantee -> guarantee.limitedCall(run, node, at));
                }
            }
        });
    }

    /** Null if the bolt has no limit. */
    private RateLimiter limiterOf(Node node) {
        return world.settings.limits(node)
                ? limiters.computeIfAbsent(node.name(), name -> new RateLimiter(world.settings.rateLimit()))
                : null;
    }

    private Handler handlerOf(Node node) {
        if (node.isLedgered()) {
            return ledgered.get(node.name()).ofInputs(limiterOf(node));
        }
        if (node.has(Node.Trait.OUTBOX)) {
            return Handler.of(outboxes.get(node.name()), Handler.Mode.SINK, world.settings.retry());
        }
        return new Handler(
                node.acksByHand() ? new ManualBolt(replica, node) : new AutomaticBolt(replica, node),
                node.acksByHand()
                        ? Handler.Mode.MANUAL
                        : Handler.Mode.valueOf(node.style().name()),
                world.settings.retry(),
                node.batchSize() == 0 ? null : new Handler.Batching(node.batchSize(), ofMillis(50)),
                null,
                null);
    }

    private CompletionStage<?> watch(Delivery tuple) {
        Node sender = world.layout.node(tuple.sourceComponent());
        if (tuple.sourceStream().equals(RandomTopology.REPORTS)) {
            world.tell(replica, guarantee -> guarantee.reported(sender, tuple));
        } else {
            world.note(Event.LATE_TUPLE);
            world.tell(replica, guarantee -> guarantee.late(sender, tuple));
        }
        return CompletableFuture.completedStage(null);
    }

    private CompletionStage<?> tick(Node node, Call call) {
        if (!world.isCalm() && world.dice.chance(0.2)) {
            world.note(Event.TICK);
            Token token = Token.named("tick" + replica.run() + '.' + ticks++, 0, -1);
            world.account.releaseUnordered(node, token);
            world.tell(guarantee -> guarantee.ticked(node, token));
            Attempt.directed(world, node, 0, call.emitter(0)).emit(token);
        }
        return null;
    }

    /** Two tasks, which need not be the same two on a replay. */
    @Override
    public CustomGrouping grouping(Edge edge) {
        return (tuple, tasks) -> {
            int first = world.dice.below(tasks);
            return new int[] {first, tasks == 1 ? first : (first + 1 + world.dice.below(tasks - 1)) % tasks};
        };
    }

    @Override
    public TaskLimits limits(Component component) {
        return new TaskLimits(world.settings.maxPending(), world.settings.queueSize(), Settings.TIMEOUT);
    }

    List<Root> openRoots() {
        return feeds.stream().flatMap(feed -> feed.openRoots().stream()).toList();
    }

    boolean hasLoadedCalls() {
        return ledgered.values().stream().anyMatch(LedgeredBolt::hasLoadedCalls);
    }

    boolean outboxesAreIdle() {
        return outboxes.values().stream().allMatch(ExactlyOnceSink::isIdle);
    }

    List<String> troubles() {
        List<String> troubles = new ArrayList<>(timekeeping.troubles());
        ledgered.values().forEach(bolt -> troubles.addAll(bolt.troubles()));
        outboxes.values().forEach(sink -> troubles.addAll(sink.troubles()));
        return troubles;
    }

    void close() {
        outboxes.values().forEach(ExactlyOnceSink::close);
        timekeeping.close();
        barriers.close();
    }
}
