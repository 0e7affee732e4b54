package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tick;
import dev.kedge.internal.spi.Warnings;
import java.lang.reflect.Modifier;
import java.util.UUID;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.StubMethod;
import org.junit.jupiter.api.Test;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.support.Acknowledgment;

/** What is usual elsewhere in Spring and does not carry over gets a message that names it. */
@SuppressWarnings("unused") // The handlers are never called.
class ListenerHabitsTest {

    @Bolt("listening")
    static class Listening {
        @Input(from = "words")
        void take(String word) {}

        @EventListener
        void on(UUID event) {}
    }

    @Test
    void anEventListenerOnABoltDrawsAWarningAndItsEventIsRefused() {
        onVirtualClock(Listening.class).run(context -> {
            assertThat(context.getBean(Warnings.class).troubles())
                    .singleElement()
                    .asString()
                    .contains("@EventListener");
            assertThatThrownBy(() -> context.publishEvent(new UUID(0, 0)))
                    .hasStackTraceContaining("Listening: it has an @EventListener");
        });
    }

    @Bolt("monthly")
    static class Monthly {
        @Tick("1M")
        void tick() {}
    }

    @Test
    void aCapitalMIsSaidToBeMinutes() {
        onVirtualClock(Monthly.class)
                .run(context -> assertThat(context.getBean(Warnings.class).troubles())
                        .singleElement()
                        .asString()
                        .contains("'1M'", "minutes"));
    }

    @Spout(name = "acking", topics = "in")
    static class Acking {
        @Read
        void read(String value, Acknowledgment acknowledgment) {}
    }

    @Test
    void anAcknowledgmentStopsStartUp() {
        onVirtualClock(Acking.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("a listener's Acknowledgment")
                        .hasMessageNotContaining("more than one payload"));
    }

    /** Kotlin compiles {@code suspend fun take(word: String)} to this signature. */
    @Test
    void aSuspendFunctionStopsStartUp() {
        DynamicType.Unloaded<?> continuation = new ByteBuddy()
                .makeInterface()
                .name("kotlin.coroutines.Continuation")
                .make();
        Class<?> bolt = new ByteBuddy()
                .subclass(Object.class)
                .name("example.Suspending")
                .annotateType(AnnotationDescription.Builder.ofType(Bolt.class).build())
                .defineMethod("take", Object.class, Modifier.PUBLIC)
                .withParameters(TypeDescription.ForLoadedType.of(String.class), continuation.getTypeDescription())
                .intercept(StubMethod.INSTANCE)
                .annotateMethod(AnnotationDescription.Builder.ofType(Input.class)
                        .define("from", "words")
                        .build())
                .make()
                .include(continuation)
                .load(getClass().getClassLoader())
                .getLoaded();

        onVirtualClock()
                .withBean(bolt)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("Kotlin suspend function")
                        .hasMessageNotContaining("more than one payload"));
    }
}
