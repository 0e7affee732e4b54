package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Output;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Source;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.Tick;
import dev.kedge.Tuple;
import dev.kedge.Values;
import dev.kedge.WindowEnd;
import dev.kedge.autoconfigure.Applications.Words;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** G1. */
@SuppressWarnings("unused") // The handlers are never called.
class WiringErrorsTest {

    record Order(String orderId, long amount, Unequal basket) {}

    static class Unequal {}

    /** Each expected text is in a problem of its own, and there are no others. */
    static void assertProblems(ApplicationContextRunner application, String... expected) {
        application.run(context -> {
            assertThat(context).getFailure().isInstanceOf(InvalidTopologyException.class);
            List<String> problems = ((InvalidTopologyException) context.getStartupFailure()).getProblems();
            for (String text : expected) {
                assertThat(problems).anyMatch(problem -> problem.contains(text), text);
            }
            assertThat(problems).hasSameSizeAs(expected);
        });
    }

    @Bolt("orders")
    static class Orders {
        @Input(from = "words")
        @Output("parsed")
        Order parse(String word) {
            return null;
        }
    }

    @Bolt("typos")
    @Publish(topic = "out", stream = "defualt")
    static class Typos {
        @Input(from = "ordres")
        String component(Order order) {
            return "";
        }

        @Input(from = "orders", stream = "parse")
        void stream(Order order) {}

        @Input(
                from = "orders",
                stream = "parsed",
                groupBy = {"orderID", "basket"})
        void field(Order order) {}

        @Input(from = "words")
        void type(Order order) {}
    }

    @Test
    void unknownNamesAndWrongTypesAreAllReportedWithTheirPlaceAndASuggestion() {
        assertProblems(
                onVirtualClock(Orders.class, Typos.class).withPropertyValues("kedge.components.typo.parallelism=2"),
                "Typos#component: there is no component 'ordres'. Did you mean 'orders'?",
                "Typos#stream: 'orders' has no stream 'parse'. Did you mean 'parsed'?",
                "Typos#field: stream 'parsed' has no field 'orderID'. Did you mean 'orderId'?",
                "Typos#field: the field 'basket' cannot be a key",
                "Typos#type: it takes " + Order.class.getName()
                        + ", but stream 'default' of 'words' carries java.lang.String",
                "Typos @Publish: 'typos' has no stream 'defualt'. Did you mean 'default'?",
                "kedge.components.typo: there is no component 'typo'. Did you mean 'typos'?");
    }

    @Bolt("words")
    static class SameName {
        @Tick("1s")
        void tick() {}
    }

    @Bolt(name = "__mine", parallelism = 257, concurrency = 0)
    static class Reserved {
        @Tick("soon")
        void tick() {}

        @Tick("${unset}")
        void tock() {}
    }

    @Test
    void namesSizesAndDurationsAreChecked() {
        assertProblems(
                onVirtualClock(SameName.class, Reserved.class),
                "Words: the name 'words' is used more than once",
                "SameName: the name 'words' is used more than once",
                "Reserved: the name '__mine' starts with '__'",
                "Reserved: parallelism is 257; it must be from 1 to 256",
                "Reserved: concurrency is 0",
                "Reserved#tick: the tick's period is 'soon', which is no duration",
                "Reserved#tock: Could not resolve placeholder 'unset'");
    }

    @Bolt("ping")
    static class Ping {
        @Input(from = "words")
        @Input(from = "pong")
        String hit(String ball) {
            return ball;
        }
    }

    @Bolt("pong")
    static class Pong {
        @Input(from = "ping")
        String hit(String ball) {
            return ball;
        }
    }

    @Bolt("audience")
    static class Audience {
        @Input(from = "pong")
        void watch(String ball) {}
    }

    @Test
    void aCycleIsReportedOnceWithItsPath() {
        assertProblems(
                onVirtualClock(Audience.class, Ping.class, Pong.class), "it closes a cycle: pong -> ping -> pong.");
    }

    @Bolt("muddle")
    static class Muddle {
        @Input(from = "words", grouping = Grouping.SHUFFLE)
        String a(String word, State<Long> count) {
            return word;
        }

        @Tick("1s")
        Long b(Tuple tuple) {
            return 1L;
        }

        @Tick("1s")
        void c(@Output("values") Emitter<Values> out) {}

        @Input(from = "orders", stream = "parsed", grouping = Grouping.FIELDS, manualAck = true)
        @Output("lazy")
        java.util.stream.Stream<String> d(Order order) {
            return null;
        }

        @WindowEnd
        void e(Pane<String, String> pane) {}
    }

    @Test
    void signaturesThatCannotWorkAreRefused() {
        assertProblems(
                onVirtualClock(Orders.class, Muddle.class),
                "#a: State needs each key on one task",
                "#b: it emits java.lang.Long on stream 'default', where",
                "#b: a @Tick method cannot take Tuple",
                "#c: stream 'values' carries Values, so name its fields",
                "#d: the grouping FIELDS needs groupBy",
                "#d: with manualAck it must take the Tuple",
                "#d: it returns Stream, which Kedge does not wait for",
                "#e: @WindowEnd needs @Windowed",
                "#e: its state is java.lang.String, but that of");
    }

    @Spout("neither")
    static class Neither {}

    @Spout(name = "unread", topics = "a topic")
    static class Unread {}

    @Spout(name = "timed", topics = "orders", key = "id", eventTime = "orderId", valueDeserializer = String.class)
    static class Timed {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Test
    void aSpoutMustSayWhatItReads() {
        assertProblems(
                onVirtualClock(Neither.class, Unread.class, Timed.class),
                "Neither: a spout must name its topics, or implement Source",
                "Unread: a spout with topics needs exactly one @Read method",
                "Timed: key names 'id', which is no field",
                "Timed: the eventTime field 'orderId' is a String",
                "Timed: valueDeserializer is java.lang.String, which is no");
    }

    static class Service {
        Service(Orders bolt) {}
    }

    @Bolt("nosy")
    static class Nosy {
        Nosy(Words spout) {}

        @Transactional
        @Input(from = "words")
        private void hidden(String word) {}
    }

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement
    static class Beans {
        @Bean
        Source<String> disguised(Applications.Journal journal) {
            return new Words(journal);
        }
    }

    @Test
    void aComponentThatIsInjectedHiddenOrOutOfItsProxysReachIsReportedWithTheRest() {
        assertProblems(
                onVirtualClock(Orders.class, Service.class, Nosy.class, Beans.class),
                "Service: it injects " + Orders.class.getName(),
                "Nosy: it injects " + Words.class.getName(),
                "Nosy#hidden: Spring wraps this bean in a proxy, which cannot reach a private or final method",
                "the bean 'disguised' cannot have an instance per task");
    }

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration(KedgeAutoConfiguration.class)
    static class Application {}

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void bootPrintsTheProblemsInPlaceOfAStackTrace(CapturedOutput output) {
        assertThatThrownBy(() -> new SpringApplicationBuilder(Application.class, Orders.class, Audience.class)
                        .web(WebApplicationType.NONE)
                        .run())
                .isInstanceOf(InvalidTopologyException.class);
        assertThat(output.getAll())
                .contains(
                        "APPLICATION FAILED TO START", "The topology has 2 problems:", "Orders#parse", "Audience#watch")
                .doesNotContain("at dev.kedge.internal.assembly");
    }

    @Bolt("hasty")
    static class Hasty {
        @Async
        @Input(from = "words")
        void inBackground(String word) {}

        @Batch
        @Input(from = "patient")
        List<CompletionStage<String>> eachLater(List<String> words) {
            return List.of();
        }
    }

    @Async
    @Bolt("patient")
    static class Patient {
        @Input(from = "words")
        CompletableFuture<String> awaited(String word) {
            return CompletableFuture.completedFuture(word);
        }
    }

    @Test
    void workThatWouldBeAckedBeforeItIsDoneIsReported() {
        assertProblems(
                onVirtualClock(Hasty.class, Patient.class),
                "#inBackground: with @Async its call would count as done before it has run",
                "#eachLater: it returns CompletionStage inside List, which Kedge does not wait for");
    }

    @Bolt(name = "usurper", formerly = "words")
    static class Usurper {
        @Input(from = "words")
        void take(String word) {}
    }

    @Bolt(name = "heir", formerly = "gone")
    static class Heir extends Usurper {}

    @Bolt(name = "rival", formerly = "gone")
    static class Rival extends Usurper {}

    @Bolt(name = "insider", formerly = "__due.x")
    static class Insider extends Usurper {}

    @Test
    void aFormerNameThatIsTakenOrIllFormedIsReported() {
        assertProblems(
                onVirtualClock(Usurper.class, Heir.class, Rival.class, Insider.class),
                "$Usurper: it was formerly 'words', but ",
                "$Heir: it was formerly 'gone', and so was ",
                "$Rival: it was formerly 'gone', and so was ",
                "$Insider: the former name '__due.x' starts with '__'");
    }
}
