package dev.belay;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final int MOST_IN_A_CYCLE = 4;
    private static final int MOST_IN_A_PACKAGE = 20;

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.belay");

    private static final List<JavaClass> TOP_LEVEL = CORE.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
            .toList();

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.belay.(**)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void noCycleHasMoreThanAFewClasses() {
        Map<String, Set<String>> uses = new HashMap<>();
        for (JavaClass type : CORE) {
            type.getDirectDependenciesFromSelf()
                    .forEach(dependency -> uses.computeIfAbsent(outermost(type), name -> new HashSet<>())
                            .add(outermost(dependency.getTargetClass().getBaseComponentType())));
        }
        Map<String, Set<String>> reaches = new HashMap<>();
        uses.keySet().forEach(name -> reaches.put(name, reachableFrom(name, uses)));

        Set<Set<String>> cycles = reaches.keySet().stream()
                .map(name -> reaches.get(name).stream()
                        .filter(other -> reaches.getOrDefault(other, Set.of()).contains(name))
                        .collect(toSet()))
                .collect(toSet());

        assertThat(cycles).filteredOn(cycle -> cycle.size() > MOST_IN_A_CYCLE).isEmpty();
    }

    @Test
    void noPackageBelowTheApiIsLarge() {
        Map<String, Long> sizes = TOP_LEVEL.stream()
                .filter(type -> !type.getPackageName().equals("dev.belay"))
                .collect(groupingBy(JavaClass::getPackageName, counting()));

        assertThat(sizes.entrySet())
                .filteredOn(size -> size.getValue() > MOST_IN_A_PACKAGE)
                .isEmpty();
    }

    @Test
    void noNameIsUsedTwice() {
        assertThat(TOP_LEVEL).extracting(JavaClass::getSimpleName).doesNotHaveDuplicates();
    }

    @Test
    void theStateMachineAndThePlannerReachNoLedgerAndNoClock() {
        String[] pure = {"dev.belay.internal.operation..", "dev.belay.internal.plan"};
        noClasses()
                .that()
                .resideInAnyPackage(pure)
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("dev.belay.internal.*..").and(not(resideInAnyPackage(pure))))
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(InstantSource.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CORE);
    }

    @Test
    void onlyTheFacadeKnowsTheWiring() {
        classes()
                .that()
                .resideInAPackage("dev.belay.internal.runtime")
                .should()
                .onlyHaveDependentClassesThat(
                        resideInAnyPackage("dev.belay.internal.runtime").or(belongToAnyOf(Belay.class)))
                .check(CORE);
    }

    @Test
    void theAdapterUsesOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage("dev.belay.langchain4j..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.belay.internal..")
                .check(CORE);
    }

    @Test
    void onlyTheAdapterImportsLangChain4j() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.belay.langchain4j..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.langchain4j..", "dev.belay.langchain4j..")
                .check(CORE);
    }

    private static String outermost(JavaClass type) {
        return type.getName().split("\\$", -1)[0];
    }

    private static Set<String> reachableFrom(String start, Map<String, Set<String>> uses) {
        Set<String> seen = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(List.of(start));
        while (!next.isEmpty()) {
            uses.getOrDefault(next.pop(), Set.of()).stream().filter(seen::add).forEach(next::push);
        }
        return seen;
    }
}
