package dev.belay.compatibility.api;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiClassType.ClassType;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import javassist.CtMethod;
import javassist.bytecode.AnnotationDefaultAttribute;

/** The source and binary breaks that japicmp finds, each under the name by which the changelog accepts it. */
final class Breaks {
    private final SortedMap<String, SortedSet<String>> reasonsByName = new TreeMap<>();
    private final JarArchiveComparator comparator;

    Breaks(List<String> releasedClassPath, List<String> todaysClassPath) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(releasedClassPath);
        options.setNewClassPath(todaysClassPath);
        comparator = new JarArchiveComparator(options);
    }

    void compare(Path releasedJar, Path todaysJar) {
        comparator
                .compare(
                        new JApiCmpArchive(releasedJar.toFile(), "released"),
                        new JApiCmpArchive(todaysJar.toFile(), "today"))
                .stream()
                .filter(type -> type.getChangeStatus() != JApiChangeStatus.NEW)
                .filter(type -> !type.getFullyQualifiedName().contains(".internal."))
                .forEach(this::inspect);
    }

    SortedMap<String, SortedSet<String>> reasonsByName() {
        return reasonsByName;
    }

    private void inspect(JApiClass type) {
        String name =
                type.getFullyQualifiedName().replaceFirst("^dev\\.belay\\.", "").replace('$', '.');
        if (type.getChangeStatus() == JApiChangeStatus.REMOVED || isHiddenNow(type)) {
            add(name + ".*", "removed, or no longer public");
            return;
        }
        addChanges(name, "", type);
        addChanges(name, "", type.getSuperclass());
        type.getInterfaces().forEach(implemented -> addChanges(name, "", implemented));
        type.getConstructors().forEach(constructor -> addChanges(name, "", constructor));
        type.getMethods().forEach(method -> inspect(name, method));
        for (JApiField field : type.getFields()) {
            addChanges(name + "." + field.getName(), "", field);
            // japicmp allows this, but a switch expression over the enum no longer compiles.
            if (isEnum(type) && field.getChangeStatus() == JApiChangeStatus.NEW) {
                add(name, field.getName() + ": new constant");
            }
        }
    }

    private void inspect(String type, JApiMethod method) {
        CtMethod released = method.getOldMethod().orElse(null);
        CtMethod today = method.getNewMethod().orElse(null);
        if (released == null) {
            // A new method can break only those who implement the type, and must not excuse the loss of an overload.
            if (today != null && !isElementWithDefault(today)) {
                addChanges(type, method.getName() + ": ", method);
            }
            return;
        }
        String name = type + "." + method.getName();
        addChanges(name, "", method);
        // japicmp allows this too, but a caller of List<String> does not compile against List<Integer>.
        if (today != null && !Objects.equals(released.getGenericSignature(), today.getGenericSignature())) {
            add(name, "other type arguments");
        }
    }

    private static boolean isElementWithDefault(CtMethod method) {
        return method.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag) != null;
    }

    private static boolean isHiddenNow(JApiClass type) {
        return type.getAccessModifier()
                .getNewModifier()
                .filter(access -> access.getLevel() < AccessModifier.PROTECTED.getLevel())
                .isPresent();
    }

    private static boolean isEnum(JApiClass type) {
        return type.getClassType().getNewTypeOptional().orElse(null) == ClassType.ENUM;
    }

    private void addChanges(String name, String prefix, JApiCompatibility part) {
        part.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> add(name, prefix + change.getType()));
    }

    private void add(String name, String reason) {
        reasonsByName.computeIfAbsent(name, unused -> new TreeSet<>()).add(reason);
    }
}
