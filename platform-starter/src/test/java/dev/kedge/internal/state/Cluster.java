package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.TopologyOperations;
import dev.kedge.Tuple;
import dev.kedge.autoconfigure.KedgeAutoConfiguration;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.ForwardingTaskFactory;
import dev.kedge.internal.assembly.RunContext;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.VirtualScheduler;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.Rewinds;
import dev.kedge.internal.state.store.MemoryStore;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.Ordered;

/**
 * Replicas of an application of real beans, on one virtual clock and one store. A spout with topics reads the {@link
 * FakeTopic} of its name, and what is published is collected.
 */
public final class Cluster implements AfterEachCallback, AutoCloseable {

    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    public final VirtualScheduler clock;
    public final List<DeadLetterPublisher.Letter> letters = new ArrayList<>();
    public final List<Throwable> letterCauses = new ArrayList<>();
    public Store store = new MemoryStore();

    /** Stands between each replica and the store. */
    public StoreFault fault = (replica, call) -> call.proceed();

    private final Map<String, FakeTopic> topics = new HashMap<>();
    private final Map<String, List<Tuple>> published = new HashMap<>();
    private final List<Replica> replicas = new ArrayList<>();
    private final List<Consumer<AnnotationConfigApplicationContext>> setUp = new ArrayList<>();

    private boolean resetting;

    public interface StoreFault {
        Object around(Replica replica, MethodInvocation call) throws Throwable;
    }

    public Cluster() {
        this(1);
    }

    public Cluster(long seed) {
        clock = new VirtualScheduler(seed, START);
    }

    /** For the replicas that are started from now on. */
    public Cluster with(String... properties) {
        setUp.add(TestPropertyValues.of(properties)::applyTo);
        return this;
    }

    public <T> Cluster with(Class<T> type, T bean) {
        setUp.add(context -> context.getBeanFactory().registerSingleton(type.getSimpleName(), bean));
        return this;
    }

    public Replica start(Class<?>... beans) {
        return new Replica(beans);
    }

    public FakeTopic topic(String spout) {
        return topics.computeIfAbsent(spout, name -> new FakeTopic(name, this));
    }

    public List<Tuple> published(String topic) {
        return published.computeIfAbsent(topic, name -> new ArrayList<>());
    }

    public <T> List<T> published(String topic, Class<T> type) {
        return published(topic).stream().map(tuple -> tuple.payload(type)).toList();
    }

    /** Orders a reset. Until then, no consumer polls a topic that has no lag. */
    public void reset(Replica by, Instant since, String... bolts) {
        by.bean(TopologyOperations.class).resetAndReplay(since, bolts);
        resetting = true;
        topics.values().forEach(FakeTopic::wake);
    }

    boolean isResetting() {
        return resetting;
    }

    private final class Groups implements Rewinds {
        @Override
        public List<Range> plan(String spout, Instant since) {
            return topic(spout).plan(since);
        }

        @Override
        public boolean hasStopped(String spout) {
            return topic(spout).hasStopped();
        }

        @Override
        public void rewind(List<Range> ranges, long replay) {
            ranges.forEach(range -> topic(range.spout()).rewind(range, replay));
        }

        @Override
        public long remaining(List<Range> ranges) {
            return ranges.stream()
                    .mapToLong(range -> topic(range.spout()).remaining(range))
                    .sum();
        }
    }

    public Instant now() {
        return Instant.ofEpochMilli(clock.currentTimeMillis());
    }

    public void runFor(long seconds) {
        clock.advance(Duration.ofSeconds(seconds));
    }

    @Override
    public void afterEach(ExtensionContext ignored) {
        close();
    }

    @Override
    public void close() {
        replicas.forEach(Replica::kill);
        replicas.forEach(replica -> replica.context.close());
    }

    public final class Replica {
        private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        private final ReplicaScheduler scheduler = new ReplicaScheduler(clock);
        private boolean alive = true;

        Replica(Class<?>... beans) {
            TestPropertyValues.of("kedge.name=shop", "kedge.shutdown-timeout=0s")
                    .applyTo(context);
            setUp.forEach(step -> step.accept(context));
            context.registerBean(Scheduler.class, () -> scheduler);
            context.registerBean(Store.class, this::ownStore);
            context.registerBean(Rewinds.class, Groups::new);
            context.registerBean(Supply.class, () -> new Supply(this));
            context.registerBean(DeadLetterPublisher.class, () -> (letter, failure) -> {
                letters.add(letter);
                letterCauses.add(failure.cause());
                return CompletableFuture.completedStage(null);
            });
            context.register(beans);
            context.register(KedgeAutoConfiguration.class, KedgeStateAutoConfiguration.class);
            context.refresh();
            replicas.add(this);
        }

        private Store ownStore() {
            ProxyFactory proxy = new ProxyFactory(store);
            proxy.addAdvice((MethodInterceptor) call -> {
                if (!alive) {
                    throw new RetryLaterException("This replica is dead");
                }
                return fault.around(this, call);
            });
            return (Store) proxy.getProxy();
        }

        public <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        public boolean isAlive() {
            return alive;
        }

        /** From now on nothing that it does is seen. May be called from inside one of its own calls. */
        public void kill() {
            alive = false;
            scheduler.kill();
        }

        public void restart() {
            kill();
            bean(Assembly.class).stop();
            alive = true;
            bean(Assembly.class).start();
        }

        public void setFrozen(boolean frozen) {
            scheduler.setFrozen(frozen);
        }
    }

    private final class Supply implements Feature, Ordered {
        private final Replica replica;

        Supply(Replica replica) {
            this.replica = replica;
        }

        @Override
        public int getOrder() {
            return SUPPLY;
        }

        @Override
        public TaskFactory open(TaskFactory earlier, RunContext run) {
            return new ForwardingTaskFactory(earlier) {
                @Override
                public OfSpout<?> spout(Component spout, int task) {
                    return run.definition().declarations().get(spout.name()).kafka() == null
                            ? super.spout(spout, task)
                            : new OfSpout<>(
                                    topic(spout.name()).consumer(replica),
                                    null,
                                    run.definition().retry(spout.name()));
                }

                @Override
                public OfBolt bolt(Component bolt, int task) {
                    Map<Edge, Handler> sinks = new HashMap<>();
                    run.definition().declarations().publications().stream()
                            .filter(publication -> publication.edge().target().equals(bolt.name()))
                            .forEach(publication -> sinks.put(
                                    publication.edge(),
                                    Handler.of(
                                            tuple -> {
                                                published(publication.topic()).add(tuple);
                                                return CompletableFuture.completedStage(null);
                                            },
                                            run.definition().retry(bolt.name()))));
                    return sinks.isEmpty() ? super.bolt(bolt, task) : new OfBolt(sinks, List.of());
                }
            };
        }
    }
}
