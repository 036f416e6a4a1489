"""Hoisted loads, padding, copies in flight, the read-only cache, and arrays that overlap."""

from verdicts.table import Case, each

S = "__shared__ int s[64]; s[t] = in[t]; __syncthreads(); if (!t) s[0] += 5;"
HOISTED = {
    "select": Case("clean", 1, 64, S + "o[t] = t == 0 ? s[0] : 0;"),
    "select_of_a_sum": Case("clean", 1, 64, S + "o[t] = t == 0 ? 2 * s[0] + 1 : t;"),
    "select_of_two_loads": Case("clean", 1, 64, S + "if (!t) s[1] = 3; o[t] = t == 0 ? s[0] + s[1] : 0;"),
    "conditional_add": Case("clean", 1, 64, S + "int sum = in[t]; if (t == 0) sum += s[0]; o[t] = sum;"),
    "and": Case("clean", 1, 64, S + "if (t == 0 && s[0] > 2) o[t] = 1;"),
    "or": Case("clean", 1, 64, S + "o[t] = t != 0 || s[0] > 2;"),
    "nested": Case("clean", 1, 64, S + "o[t] = t < 9 ? (in[t] == 0 ? s[0] : 1) : 2;"),
    "out_of_a_loop": Case(
        "clean", 1, 64, S + "int sum = 0; for (int i = 0; i < in[5]; ++i) sum += in[i + t] == 0 ? s[0] : i; o[t] = sum;"
    ),
    "out_of_a_loop_with_stores": Case(
        "clean", 1, 64, S + "for (int i = 0; i < in[5]; ++i) if (in[i + t] == 0) o[64 * i + t] = s[0];"
    ),
    "floats": Case("clean", 1, 64, "__shared__ float m; if (!t) m = 0; __syncthreads(); if (!t) m = in[3]; o[t] = t ? 1.f : m / 3;"),
    "maximum_in_a_loop": Case('clean', 1, 64, '__shared__ int s[64]; s[t]=in[t]; __syncthreads(); if(!t) s[0]+=5;\nint m=-1; for(int i=0;i<in[6];++i) if(t==0) m=max(m,s[0]+i); o[t]=m;'),
    "two_tests_in_a_loop": Case('clean', 1, 64, '__shared__ int s[64]; s[t]=in[t]; __syncthreads(); if(!t) s[0]+=5;\nint a=0; for(int i=0;i<in[6];++i) if(t==0&&i%2) a+=s[0]; o[t]=a;'),
    "vector_wider_than_asked_for": Case('clean', 1, 64, '__shared__ __align__(16) int s[4]; if(t<4) s[t]=in[t]; __syncthreads(); if(t==40) s[3]=9; o[t]=s[0]+s[1]+s[2]; __syncthreads(); x[t]=s[3];'),
    "unused_element_of_a_vector": Case('clean', 2, 32, 'float4*p=(float4*)in; int i=b*32+t; float4 q=p[63-i]; p[i].w=q.x+q.y+q.z;'),
    "used_element_of_a_vector": Case("race", 2, 32, "int4* p = (int4*)in; int4 q = p[63 - 32 * b - t]; p[32 * b + t].z = q.x + q.y + q.z;"),
    "kept_by_a_second_thread": Case("race", 1, 64, S + "o[t] = t % 40 == 0 ? s[0] : 0;"),
    "kept_by_the_others": Case("race", 1, 64, S + "o[t] = t != 0 ? s[0] : 0;"),
    "kept_by_and": Case("race", 1, 64, S + "if (t == 33 && s[0] > 2) o[t] = 1;"),
    "first_of_two_tests": Case("race", 1, 64, S + "if (s[0] > 99 && s[1] > 99) o[t] = 1;"),
    "compared": Case("race", 1, 64, S + "o[t] = s[0] > t ? 1 : 2;"),
    "also_used_outright": Case("race", 1, 64, S + "int v = s[0]; o[t] = t == 0 ? v : 0; x[t] = v;"),
    "kept_in_a_loop": Case(
        "race", 1, 64, S + "int sum = 0; for (int i = 0; i < in[5]; ++i) sum += in[i + t] == 9 ? s[0] : i; o[t] = sum;"
    ),
}  # fmt: skip

GAPPY = "struct alignas(8) P { char tag; int n; };"
OUT = "__shared__ P s[32]; s[t].tag = t; SET __syncthreads(); "
PADDING = {
    "byte_arithmetic_on_a_word": Case(
        "clean", 1, 32, OUT.replace("SET", "s[t].n = t;") + "P p = s[31 - t]; p.tag += in[t]; p.tag ^= 3; o[t] = p.tag + p.n;", before=GAPPY
    ),
    "unset_field": Case("uninitialized-read", 1, 32, OUT.replace("SET", "") + "P p = s[31 - t]; o[t] = p.tag + p.n;", before=GAPPY),
    "padding_copied_to_global_memory": Case(
        "clean", 1, 32, OUT.replace("SET", "s[t].n = t;") + "o[t] = s[31 - t];", before=GAPPY
    ),
    "unset_field_copied_to_global_memory": Case(
        "uninitialized-read", 1, 32, OUT.replace("SET", "") + "o[t] = s[31 - t];", before=GAPPY
    ),
    "gap_copied_through_a_cast": Case('clean', 1, 32, '__shared__ P s[32]; s[t].c=t; s[t].f=t; s[t].d=t; __syncthreads(); ((P*)o)[t]=s[31-t];', before='struct alignas(16) P{char c; float f; double d;};'),
    "tail_copied_through_a_cast": Case('clean', 1, 32, '__shared__ P s[32]; s[t].d=t; s[t].i=t; __syncthreads(); ((P*)o)[t]=s[31-t];', before='struct P{double d; int i;};'),
    "bit_fields_copied_through_a_cast": Case('clean', 1, 32, '__shared__ B s[32]; s[t].a=t; s[t].b=in[t]; __syncthreads(); ((B*)o)[t]=s[31-t];', before='struct B{unsigned a:5,b:6;};'),
    "union_copied_through_a_cast": Case('clean', 1, 32, '__shared__ U s[32]; s[t].tag=t&1; if(t&1)s[t].d=t; else s[t].i=t; __syncthreads(); ((U*)o)[t]=s[31-t];', before='struct U{int tag; union{int i; double d;};};'),
    "unset_field_copied_through_a_cast": Case('uninitialized-read', 1, 32, '__shared__ P s[32]; s[t].d=t; __syncthreads(); ((P*)o)[t]=s[31-t];', before='struct P{double d; int i;};'),
    "carry_from_an_unset_byte": Case(
        "uninitialized-read", 1, 1, "__shared__ int w; ((char*)&w)[1] = 1; __syncthreads(); *o = (char)((w + in[9]) >> 8);"
    ),
}  # fmt: skip

PIPELINE = "#include <cuda_pipeline.h>"
COPY = "__shared__ int s[64]; __pipeline_memcpy_async(s + t, in + t, 4); __pipeline_commit();"
WAIT = "__pipeline_wait_prior(0);"


def copy(expect, body, says=""):
    return Case(expect, 1, 64, COPY + body, says, PIPELINE)


COPIES = {
    "own_read": copy("race", f"o[t] = s[t]; {WAIT}", "in flight"),
    "own_write": copy("race", f"s[t] = 1; {WAIT} __syncthreads(); o[t] = s[63 - t];", "in flight"),
    "barrier_only": copy("race", f"__syncthreads(); o[t] = s[63 - t]; {WAIT}", "barrier does not wait"),
    "barrier_before_the_wait": copy("race", f"__syncthreads(); {WAIT} o[t] = s[63 - t];"),
    "source_written_by_a_neighbour": copy("race", f"__syncthreads(); in[63 - t] = 0; {WAIT}", "source"),
    "source_written_after_the_wait": copy("clean", f"{WAIT} in[t] = 0; o[t] = s[t];"),
    "source_read": copy("clean", f"o[t] = in[t]; {WAIT} __syncthreads(); in[63 - t] = s[t];"),
    "buffer_refilled_while_read": Case('race', 1, 32, '__shared__ int s[2][32]; int n=in[4],a=0; __pipeline_memcpy_async(&s[0][t],in+t,4); __pipeline_commit(); for(int i=0;i<n;++i){ if(i+1<n) __pipeline_memcpy_async(&s[(i+1)&1][t],in+32*(i+1)+t,4); __pipeline_commit(); __pipeline_wait_prior(1); __syncthreads(); a+=s[i&1][31-t]; } o[t]=a;', 'before the read has happened', before='#include <cuda_pipeline.h>'),
    "second_copy": copy("race", f"__pipeline_memcpy_async(s + t, x + t, 4); __pipeline_commit(); {WAIT} o[t] = s[t];"),
    "second_copy_after_the_wait": copy(
        "clean", f"{WAIT} __pipeline_memcpy_async(s + t, x + t, 4); __pipeline_commit(); {WAIT} o[t] = s[t];"
    ),
}  # fmt: skip

TWO = "extern __shared__ int first[]; extern __shared__ float second[];"
OTHERS = {
    "ldg_after_a_barrier": Case("race", 1, 64, "x[t] = 1; __syncthreads(); o[t] = __ldg(x + 63 - t);", "read-only"),
    "ldg_of_other_elements": Case("clean", 1, 64, "x[t] = 1; __syncthreads(); o[t] = __ldg(x + 64 + t);"),
    "ldg_then_write": Case("clean", 1, 64, "x[t] = __ldg(x + t) + 1;"),
    "unset_constant": Case("warning uninitialized-read", 1, 4, "o[t] = c[t];", "c[0]", "__constant__ int c[4];"),
    "constant_of_zeros": Case("clean", 1, 4, "o[t] = c[t];", before="__constant__ int c[4] = {0};"),
    "dynamic_arrays_overlap": Case(
        "out-of-bounds", 1, 32, TWO + "first[t] = t; second[t] = t; __syncthreads(); o[t] = first[31 - t] + second[31 - t];",
        "same address", shared_mem=256,
    ),
    "dynamic_array_overwritten_by_a_copy": Case('out-of-bounds', 1, 32, 'extern __shared__ int A[]; extern __shared__ int B[]; A[t]=7; __syncthreads(); __pipeline_memcpy_async(B+t,in+t,4); __pipeline_commit(); __pipeline_wait_prior(0); __syncthreads(); o[t]=A[31-t]+B[t];', before='#include <cuda_pipeline.h>', shared_mem=256),
    "unset_constant_beside_a_set_one": Case('warning uninitialized-read', 1, 32, 'o[t]=Z[t]+Y;', before='__constant__ int Z[32], Y=1;'),
    "dynamic_arrays_offset": Case(
        "clean", 1, 32, TWO + "first[t] = t; second[32 + t] = t; __syncthreads(); o[t] = first[31 - t] + second[63 - t];", shared_mem=256
    ),
    "dynamic_arrays_in_turn": Case(
        "clean", 1, 32, TWO + "for (int i = 0; i < in[2]; ++i) { first[t] = t; __syncthreads(); o[t] += first[31 - t]; __syncthreads();"
        "second[t] = t; __syncthreads(); x[t] += second[31 - t]; __syncthreads(); }", shared_mem=128,
    ),
    "dynamic_array_viewed_twice": Case(
        "clean", 1, 32, TWO + "first[t] = t; __syncthreads(); second[t] *= 2; __syncthreads(); o[t] = first[31 - t];", shared_mem=128
    ),
    "index_ignores_y": Case("race", 1, (32, 4), "o[t] = in[threadIdx.y];", "differ only in threadIdx.y"),
}  # fmt: skip


@each(HOISTED | PADDING | COPIES | OTHERS)
def test_verdict(case):
    copies_structs = "o[t] = s[31 - t]" in case.body
    case.hold(case.check(case.source().replace("int* o", "P* o") if copies_structs else None))
