package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.bare;
import static dev.kedge.autoconfigure.Applications.onThreads;
import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static dev.kedge.autoconfigure.Applications.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.equalTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.spy;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.autoconfigure.Applications.Journal;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.binding.TaskScope;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.VirtualScheduler;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.context.annotation.Role;

class ComponentBeansTest {

    @Bolt(name = "count", parallelism = 2)
    static class Counter {
        private final Journal journal;
        private int count;

        Counter(Journal journal) {
            this.journal = journal;
        }

        @PostConstruct
        void open() {
            journal.seen.add("open");
        }

        @Input(from = "words", grouping = Grouping.ALL)
        void count(String word) {
            count++;
        }

        @PreDestroy
        void close() {
            journal.seen.add("close after " + count);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class CounterBean {
        @Bean
        Counter counter(Journal journal) {
            return new Counter(journal);
        }
    }

    @Test
    void eachTaskHasItsOwnInstanceWhichIsDestroyedAfterTheDrain() {
        for (Class<?> declared : List.of(Counter.class, CounterBean.class)) {
            onVirtualClock(declared).run(context -> {
                Journal journal = send(context, "a", "b", "c");
                context.close();
                assertThat(journal.seen).containsExactly("open", "open", "close after 3", "close after 3");
            });
        }
    }

    @Test
    void theTopologyCanBeStartedByHandAndAgainWithNewInstances() {
        onVirtualClock(Counter.class)
                .withPropertyValues("kedge.auto-startup=false", "kedge.components.count.parallelism=1")
                .run(context -> {
                    Lifecycle topology = context.getBean("kedgeTopology", Lifecycle.class);
                    assertThat(send(context, "a").seen).isEmpty();
                    topology.start();
                    send(context, "b");
                    topology.stop();
                    topology.start();
                    Journal journal = send(context, "c");
                    topology.stop();
                    assertThat(journal.seen).containsExactly("open", "close after 2", "open", "close after 1");
                });
    }

    @Test
    void anApplicationWithNoComponentsOrWithKedgeDisabledIsUntouched() {
        bare().run(context ->
                assertThat(context).doesNotHaveBean(TaskScope.class).doesNotHaveBean(TopologyOperations.class));
        onThreads()
                .withPropertyValues("kedge.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Assembly.class));
    }

    @Bolt("count")
    @Profile("other")
    static class OtherCounter {}

    @Test
    void aComponentOfAnInactiveProfileIsLeftOut() {
        onVirtualClock(Counter.class, OtherCounter.class)
                .run(context -> assertThat(send(context, "a").acked).containsExactly("a"));
    }

    @Bolt("journal")
    static class NamedLikeABean {
        @Input(from = "words")
        void take(String word) {}
    }

    @Test
    void aComponentsNameIsNoBeanName() {
        onVirtualClock(NamedLikeABean.class)
                .run(context -> assertThat(context.getBeanNamesForType(NamedLikeABean.class))
                        .doesNotContain("journal")
                        .hasSize(1));
    }

    @Configuration(proxyBeanMethods = false)
    static class Advised {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor advisor(ObjectProvider<Journal> journal) {
            NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> {
                journal.getObject().seen.add("advised");
                return call.proceed();
            });
            advisor.setMappedName("count");
            return advisor;
        }
    }

    @Test
    void handlersAreCalledThroughTheirProxy() {
        onVirtualClock(Counter.class, Advised.class)
                .run(context ->
                        assertThat(send(context, "a").seen).containsExactly("open", "open", "advised", "advised"));
    }

    @Bolt("where")
    static class Where {
        @Autowired
        Journal journal;

        @Input(from = "words")
        void take(String word) {
            journal.seen.add(Thread.currentThread());
        }
    }

    @Bolt("ahead")
    static class Ahead {
        @Input(from = "words")
        String pass(String word) {
            return word;
        }
    }

    abstract static class CountingByThread {
        final ThreadLocal<Integer> calls = ThreadLocal.withInitial(() -> 0);
    }

    @Bolt("local")
    static class Local extends CountingByThread {
        @Autowired
        Journal journal;

        @Input(from = "ahead", grouping = Grouping.LOCAL_OR_SHUFFLE)
        void take(String word) {
            calls.set(calls.get() + 1);
            journal.seen.add(Thread.currentThread().getName() + ":" + calls.get());
        }
    }

    @Test
    void aBoltWithAThreadLocalKeepsItsThreadAlsoWhenItIsPaired() {
        onThreads(Ahead.class, Local.class).run(context -> {
            Journal journal = context.getBean(Journal.class);
            for (int sent = 1; sent <= 3; sent++) {
                journal.toEmit.add("word " + sent);
                await().until(journal.acked::size, equalTo(sent));
            }

            assertThat(journal.seen).containsExactly("kedge-ahead-0:1", "kedge-ahead-0:2", "kedge-ahead-0:3");
        });
    }

    @Bolt("keeping")
    static class Keeping {
        @Input(from = "words", groupBy = "value")
        void take(String word, State<String> last) {}
    }

    @Test
    void aSourceAndAStatefulBoltAreNeverOfferedSharedThreads() {
        VirtualScheduler clock = spy(new VirtualScheduler(1, Instant.EPOCH));
        List<String> sharing = new ArrayList<>();
        Scheduler.Group group = (name, job) -> {
            sharing.add(name);
            return clock.worker(name, job);
        };
        doReturn(group).when(clock).group(any());

        onThreads(Keeping.class, Where.class)
                .withBean(VirtualScheduler.class, () -> clock)
                .withConfiguration(AutoConfigurations.of(KedgeStateAutoConfiguration.class))
                .withPropertyValues("kedge.state.store=memory")
                .run(context -> assertThat(sharing).containsExactly("kedge-where-0"));
    }

    private static Thread threadOfCall(Journal journal) {
        journal.toEmit.add("a");
        await().until(() -> !journal.acked.isEmpty());
        return (Thread) journal.seen.get(0);
    }

    @ParameterizedTest
    @CsvSource({"true, kedge-(shared-[0-9]+|where-0)", "false, kedge-where-0"})
    void threadsAreNamedEndWithTheApplicationAndLeaveBootsExecutorAlone(boolean share, String name) {
        onThreads(Where.class)
                .withPropertyValues("kedge.share-threads=" + share)
                .withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
                .run(context -> {
                    Thread thread = threadOfCall(context.getBean(Journal.class));
                    assertThat(thread.getName()).matches(name);
                    assertThat(context).hasBean("applicationTaskExecutor");
                    context.close();
                    await().until(() -> !thread.isAlive());
                });
    }

    @ParameterizedTest
    @CsvSource({"1, kedge-where-0", "4, kedge-where-0-call-0"})
    @Tag("virtual-threads")
    @EnabledForJreRange(min = JRE.JAVA_21)
    void callsRunOnVirtualThreadsWhenSpringsDo(int concurrency, String name) {
        onThreads(Where.class)
                .withPropertyValues(
                        "spring.threads.virtual.enabled=true", "kedge.components.where.concurrency=" + concurrency)
                .run(context -> assertThat(threadOfCall(context.getBean(Journal.class)))
                        .extracting("virtual", "name")
                        .containsExactly(true, name));
    }

    @Test
    void theOutlineHasALineForEachComponent() {
        onVirtualClock(Counter.class)
                .run(context -> assertThat(context.getBean(Assembly.class)
                                .outline()
                                .strip()
                                .lines()
                                .map(String::strip))
                        .containsExactly("spout words x1 <- Words", "bolt  count x2 <- words (ALL)"));
    }

    @Test
    void aPausedSpoutTakesNothingUntilItIsResumed() {
        onVirtualClock(Counter.class).run(context -> {
            TopologyOperations operations = context.getBean(TopologyOperations.class);
            operations.pause("words");
            assertThat(send(context, "a").acked).isEmpty();
            operations.resume("words");
            assertThat(send(context).acked).containsExactly("a");
            assertThatThrownBy(() -> operations.pause("word"))
                    .hasMessage("There is no spout 'word'. Did you mean 'words'?");
        });
    }

    @ParameterizedTest
    @CsvSource({
        "kedge.max-pending=0, max-pending is 0; it must be from 1",
        "kedge.message-timeout=0s, message-timeout is PT0S",
        "kedge.retry.attempts=0, attempts is 0",
        "kedge.components.words.queue-size=-1, queue-size is -1",
        "kedge.name=my shop, name must be 1 to 100 letters"
    })
    void aPropertyOutOfRangeStopsStartUp(String property, String message) {
        onVirtualClock()
                .withPropertyValues(property)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(message));
    }
}
