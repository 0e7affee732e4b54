package dev.kedge.autoconfigure;

import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.CollectionSerializer;
import com.esotericsoftware.kryo.serializers.DefaultArraySerializers;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import com.esotericsoftware.kryo.serializers.ImmutableCollectionsSerializers;
import com.esotericsoftware.kryo.serializers.MapSerializer;
import com.esotericsoftware.kryo.serializers.OptionalSerializers;
import com.esotericsoftware.kryo.serializers.RecordSerializer;
import com.esotericsoftware.kryo.serializers.TimeSerializers;
import dev.kedge.Expired;
import dev.kedge.Pane;
import dev.kedge.internal.kafka.hop.HopPartitioner;
import dev.kedge.internal.state.Firing;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;

/** What Kedge reaches by reflection or by name in every application. The endpoint brings the hints for its page. */
final class KedgeRuntimeHints implements RuntimeHintsRegistrar {

    /** By name, because they are private to their packages. */
    private static final List<String> INTERNAL_JSON = List.of(
            "dev.kedge.internal.state.StoredEmits$Entry",
            "dev.kedge.internal.state.MapRow$Stored",
            "dev.kedge.internal.state.Parts",
            "dev.kedge.internal.state.Reset",
            "dev.kedge.internal.state.Rerun",
            "dev.kedge.internal.state.WalkHistory",
            "dev.kedge.internal.state.change.TopologyRow$Content",
            "dev.kedge.internal.window.DueReader$Unreadable");

    private static final List<String> HTTP_FAILURES = List.of(
            "org.springframework.web.client.RestClientResponseException",
            "org.springframework.web.reactive.function.client.WebClientResponseException");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
        hints.resources().registerPattern("dev/kedge/state/*.sql");

        ReflectionHints reflection = hints.reflection();
        BindingReflectionHintsRegistrar json = new BindingReflectionHintsRegistrar();
        // The dead letter of a pane or a timer is its JSON.
        json.registerReflectionHints(reflection, Pane.class, Expired.class, Firing.class);
        reflection.registerType(String[].class);
        for (String name : INTERNAL_JSON) {
            Class<?> type = ClassUtils.resolveClassName(name, classLoader);
            json.registerReflectionHints(reflection, type, type.arrayType());
        }

        reflection.registerType(HopPartitioner.class, INVOKE_PUBLIC_CONSTRUCTORS);
        kryoSerializers().forEach(type -> reflection.registerType(type, INVOKE_PUBLIC_CONSTRUCTORS));
        // LZ4's factory finds the coders of an outbox's entries by name.
        Stream.of("JavaSafeCompressor", "HCJavaSafeCompressor", "JavaSafeFastDecompressor", "JavaSafeSafeDecompressor")
                .forEach(coder -> reflection.registerTypeIfPresent(
                        classLoader,
                        "net.jpountz.lz4.LZ4" + coder,
                        MemberCategory.ACCESS_PUBLIC_FIELDS,
                        MemberCategory.INVOKE_DECLARED_CONSTRUCTORS));
        for (String name : HTTP_FAILURES) {
            reflection.registerTypeIfPresent(
                    classLoader, name, type -> type.withMethod("getStatusCode", List.of(), ExecutableMode.INVOKE));
        }
    }

    /** Kryo constructs its default serializers by reflection. */
    private static Stream<Class<?>> kryoSerializers() {
        Stream<Class<?>> nested = Stream.of(
                        DefaultSerializers.class,
                        DefaultArraySerializers.class,
                        ImmutableCollectionsSerializers.class,
                        OptionalSerializers.class,
                        TimeSerializers.class)
                .flatMap(holder -> Arrays.stream(holder.getDeclaredClasses()));
        return Stream.concat(nested, Stream.of(CollectionSerializer.class, MapSerializer.class, RecordSerializer.class))
                .filter(Serializer.class::isAssignableFrom);
    }
}
