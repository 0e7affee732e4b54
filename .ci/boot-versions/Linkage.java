package example;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;
import org.springframework.asm.Type;

/** Finds what Kedge's jars refer to and the class path lacks, which a run would find only where it happens to pass. */
public class Linkage {

    /** Libraries that Kedge uses only if the application has them, and that this one has not. */
    private static final List<String> OPTIONAL =
            List.of("org.apache.avro.", "com.google.protobuf.", "jakarta.validation.", "kotlin.");

    // The tags of a class file's constants.
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;

    private final Set<String> faults = new TreeSet<>();
    private int references;

    private interface Lookup {
        boolean finds() throws ClassNotFoundException;
    }

    public static void main(String[] args) throws IOException {
        Linkage linkage = new Linkage();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (new File(path).getName().startsWith("kedge-")) {
                linkage.checkJar(path);
            }
        }
        linkage.faults.forEach(System.out::println);
        System.out.println(linkage.faults.size() + " of " + linkage.references + " references are broken");
        System.exit(linkage.faults.isEmpty() && linkage.references > 0 ? 0 : 1);
    }

    private void checkJar(String path) throws IOException {
        try (JarFile jar = new JarFile(path)) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    checkClass(new ClassReader(jar.getInputStream(entry)));
                }
            }
        }
    }

    private void checkClass(ClassReader reader) {
        String user = reader.getClassName();
        check(user, "a method that it must implement", () -> isComplete(load(user)));
        char[] buffer = new char[reader.getMaxStringLength()];
        for (int item = 1; item < reader.getItemCount(); item++) {
            // The second half of a long or a double has no offset.
            int at = reader.getItem(item);
            int tag = at == 0 ? 0 : reader.readByte(at - 1);
            if (tag == CLASS) {
                String name = reader.readUTF8(at, buffer);
                check(user, name, () -> load(name) != null);
            } else if (tag == FIELD || tag == METHOD || tag == INTERFACE_METHOD) {
                String owner = reader.readClass(at, buffer);
                int nameAndType = reader.getItem(reader.readUnsignedShort(at + 2));
                String name = reader.readUTF8(nameAndType, buffer);
                String descriptor = reader.readUTF8(nameAndType + 2, buffer);
                if (!owner.startsWith("java/") && !owner.startsWith("[")) {
                    check(user, owner + "." + name + " " + descriptor, () -> has(load(owner), name, descriptor));
                }
            }
        }
    }

    private void check(String user, String what, Lookup lookup) {
        references++;
        try {
            if (!lookup.finds()) {
                faults.add(user + " lacks " + what);
            }
        } catch (ClassNotFoundException | LinkageError e) {
            String missing = String.valueOf(e.getMessage()).replace('/', '.');
            if (OPTIONAL.stream().noneMatch(missing::contains)) {
                faults.add(user + " meets " + e);
            }
        }
    }

    private static boolean isComplete(Class<?> type) {
        return Modifier.isAbstract(type.getModifiers())
                || Arrays.stream(type.getMethods()).noneMatch(method -> Modifier.isAbstract(method.getModifiers()));
    }

    private static boolean has(Class<?> type, String name, String descriptor) {
        if (name.equals("<init>")) {
            return Arrays.stream(type.getDeclaredConstructors())
                    .anyMatch(each -> Type.getConstructorDescriptor(each).equals(descriptor));
        }
        boolean declared = descriptor.startsWith("(")
                ? Arrays.stream(type.getDeclaredMethods())
                        .anyMatch(each -> each.getName().equals(name)
                                && Type.getMethodDescriptor(each).equals(descriptor))
                : Arrays.stream(type.getDeclaredFields())
                        .anyMatch(each -> each.getName().equals(name)
                                && Type.getDescriptor(each.getType()).equals(descriptor));
        Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
        return declared
                || Stream.concat(Stream.ofNullable(parent), Arrays.stream(type.getInterfaces()))
                        .anyMatch(each -> has(each, name, descriptor));
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name.replace('/', '.'), false, Linkage.class.getClassLoader());
    }
}
