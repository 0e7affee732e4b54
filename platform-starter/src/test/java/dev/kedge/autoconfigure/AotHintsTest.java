package dev.kedge.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import com.esotericsoftware.kryo.Kryo;
import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.CustomGrouping;
import dev.kedge.Emitter;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tick;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.kafka.hop.HopPartitioner;
import java.io.IOException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;
import org.springframework.web.client.RestClientResponseException;

/** Each record below can be reached in one way only. None of the placeholders is set, as at build time. */
class AotHintsTest {

    private static final RuntimeHints HINTS = new RuntimeHints();

    record RecordKey(String id) {}

    record RecordValue(List<InAList> lines) {}

    record InAList(String id) {}

    record FromASource(String id) {}

    record Emitted(String id) {}

    record Staged(String id) {}

    record Batched(String id) {}

    record Kept(String id) {}

    record MapKey(String id) {}

    record MapValue(String id) {}

    record PaneKey(String id) {}

    record TimerKey(String id) {}

    record Inherited(String id) {}

    record InAHiddenField(String id) {}

    record NotInAnyStream(String id) {}

    sealed interface Sealed {}

    record Permitted(String id) implements Sealed {}

    static class WithoutGetters<T extends Comparable<T>> {
        Map<T, InAHiddenField[]> hidden;
        WithoutGetters<T> next;
    }

    static class Subclass extends WithoutGetters<String> {}

    static class OwnDeserializer extends StringDeserializer {}

    static class OwnKeyDeserializer extends StringDeserializer {}

    static class OwnSerializer extends StringSerializer {}

    static class OwnGrouping implements CustomGrouping {
        @Override
        public int[] chooseTasks(Tuple tuple, int taskCount) {
            return new int[] {0};
        }
    }

    @Spout(topics = "${topic}", keyDeserializer = OwnKeyDeserializer.class, valueDeserializer = OwnDeserializer.class)
    static class KafkaSpout {
        @Read
        Sealed read(ConsumerRecord<RecordKey, RecordValue> record) {
            return new Permitted("");
        }
    }

    @Spout
    static class SourceSpout implements Source<FromASource> {
        @Override
        public void next(SourceEmitter<FromASource> out) {}
    }

    abstract static class Base<T> {
        @Input(from = "a")
        void inherited(T value) {}
    }

    @Bolt
    @Publish(topic = "${topic}", serializer = OwnSerializer.class)
    static class Handlers extends Base<Inherited> {
        @Input(from = "b")
        @Input(from = "c", custom = OwnGrouping.class)
        CompletionStage<Optional<Staged>> twice(
                Subclass value, WithoutGetters<?> bounded, State<Kept> state, StateMap<MapKey, MapValue> map) {
            return CompletableFuture.completedStage(Optional.empty());
        }

        @Input(from = "d")
        @Batch
        void batch(List<Batched> values) {}

        @Tick("${period}")
        void tick(Emitter<Emitted> out) {}

        @OnExpire
        void expire(Expired<TimerKey, String> expired) {}

        void helper(NotInAnyStream value) {}
    }

    @Bolt
    @Windowed(size = "${size}")
    static class FromABeanMethod {
        @WindowEnd
        void close(Pane<PaneKey, String> pane) {}

        @Merge
        String merge(String earlier, String later) {
            return later;
        }
    }

    @Import({KafkaSpout.class, SourceSpout.class, Handlers.class})
    @ImportAutoConfiguration({KedgeAutoConfiguration.class, KedgeObserveAutoConfiguration.class})
    static class Application {
        @Bean
        FromABeanMethod windows() {
            return new FromABeanMethod();
        }
    }

    @BeforeAll
    static void processAheadOfTime() {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of("management.endpoints.web.exposure.include=topology")
                    .applyTo(context);
            context.register(Application.class);
            new ApplicationContextAotGenerator()
                    .processAheadOfTime(
                            context,
                            new DefaultGenerationContext(
                                    new NameGenerator(ClassName.get(Application.class)),
                                    new InMemoryGeneratedFiles(),
                                    HINTS));
        }
    }

    @Test
    void everyKindOfOperationCanBeCalledAndNoOtherMethod() {
        assertThat(HINTS)
                .matches(reflection().onMethodInvocation(KafkaSpout.class, "read"))
                .matches(reflection().onMethodInvocation(Base.class, "inherited"))
                .matches(reflection().onMethodInvocation(Handlers.class, "twice"))
                .matches(reflection().onMethodInvocation(Handlers.class, "batch"))
                .matches(reflection().onMethodInvocation(Handlers.class, "tick"))
                .matches(reflection().onMethodInvocation(Handlers.class, "expire"))
                .matches(reflection().onMethodInvocation(FromABeanMethod.class, "close"))
                .matches(reflection().onMethodInvocation(FromABeanMethod.class, "merge"))
                .doesNotMatch(reflection().onMethodInvocation(Handlers.class, "helper"))
                .doesNotMatch(reflection().onType(NotInAnyStream.class));
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RecordKey.class,
                InAList.class,
                FromASource.class,
                Emitted.class,
                Staged.class,
                Batched.class,
                Kept.class,
                MapKey.class,
                MapValue.class,
                PaneKey.class,
                TimerKey.class,
                Inherited.class,
                InAHiddenField.class,
                Permitted.class
            })
    void whatAStreamOrStateCanHoldCanBeReadAndMade(Class<?> type) {
        assertThat(HINTS)
                .matches(reflection().onMethodInvocation(type, "id"))
                .matches(reflection().onFieldAccess(type, "id"))
                .matches(reflection().onConstructorInvocation(type.getDeclaredConstructors()[0]));
    }

    @Test
    void inheritedFieldsCanCrossReplicas() {
        assertThat(HINTS).matches(reflection().onFieldAccess(WithoutGetters.class, "hidden"));
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                OwnKeyDeserializer.class,
                OwnDeserializer.class,
                OwnSerializer.class,
                OwnGrouping.class,
                HopPartitioner.class
            })
    void classesThatAreOnlyNamedCanBeMade(Class<?> type) {
        assertThat(HINTS).matches(reflection().onConstructorInvocation(type.getDeclaredConstructors()[0]));
    }

    @ParameterizedTest
    @ValueSource(classes = {DayOfWeek.class, Kept.class, Instant.class, int[].class, Optional.class, Map.class})
    void kryoCanMakeItsSerializerOf(Class<?> type) {
        assertThat(HINTS)
                .matches(reflection()
                        .onType(new Kryo().getDefaultSerializer(type).getClass())
                        .withMemberCategory(MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS));
    }

    @Test
    void kedgesOwnJsonAndItsLookAtHttpFailuresWork() throws ClassNotFoundException {
        Class<?> entry = Class.forName("dev.kedge.internal.state.StoredEmits$Entry");
        assertThat(HINTS)
                .matches(reflection().onMethodInvocation(entry, "stream"))
                .matches(reflection().onType(entry.arrayType()))
                .matches(reflection().onMethodInvocation("dev.kedge.internal.window.DueReader$Unreadable", "json"))
                .matches(reflection().onMethodInvocation(RestClientResponseException.class, "getStatusCode"));
    }

    @ParameterizedTest
    @CsvSource({
        "MapRow$Stored, entries",
        "Parts, legible",
        "Firing, key",
        "StoredEmits$Pair, path",
        "Generations$Generation, inputsFrom",
        "Rerun, bolts",
        "Walk, steps",
        "change.BoltShape$Side, outer",
        "change.BoltShape$Calendar, zone"
    })
    void whatTheStoreHoldsCanBeWritten(String type, String property) throws ClassNotFoundException {
        assertThat(HINTS).matches(reflection().onMethodInvocation("dev.kedge.internal.state." + type, property));
    }

    @Test
    void theSchemaAndEveryFileOfThePageAreKept() throws IOException {
        String root = new ClassPathResource("dev/kedge/page/").getURL().toString();
        Resource[] page = new PathMatchingResourcePatternResolver().getResources(root + "**/*.*");
        assertThat(page).hasSizeGreaterThan(10);
        for (Resource file : page) {
            String path = file.getURL().getPath();
            assertThat(HINTS).matches(resource().forResource(path.substring(path.indexOf("dev/kedge/page/"))), path);
        }
        assertThat(HINTS).matches(resource().forResource("dev/kedge/state/schema-1.sql"));
    }
}
