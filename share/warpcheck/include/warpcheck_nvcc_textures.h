// Texture and surface references, which CUDA 12 dropped. It is included only in a unit that misses them. A
// reference stands for the object whose handle it holds.
#pragma once
#pragma clang system_header

struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization;
};
struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

template <class T, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  __host__ texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
                   cudaTextureAddressMode = cudaAddressModeClamp, cudaChannelFormatDesc = {});
};
template <class T, int Shape = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
  __host__ surface(cudaChannelFormatDesc = {});
};

/// What a read gives: a normalized one has a float for each channel.
template <class T, cudaTextureReadMode Mode, class = void>
struct __warpcheck_texel {
  typedef T type;
};
template <class T, class Void>
struct __warpcheck_texel<T, cudaReadModeNormalizedFloat, Void> {
  typedef float type;
};
#define __WARPCHECK_TEXEL(T, channels)                                                                       \
  template <>                                                                                                \
  struct __warpcheck_texel<T##channels, cudaReadModeNormalizedFloat> {                                       \
    typedef float##channels type;                                                                            \
  };
#define __WARPCHECK_TEXELS(T) __WARPCHECK_TEXEL(T, 1) __WARPCHECK_TEXEL(T, 2) __WARPCHECK_TEXEL(T, 4)
__WARPCHECK_TEXELS(char)
__WARPCHECK_TEXELS(uchar)
__WARPCHECK_TEXELS(short)
__WARPCHECK_TEXELS(ushort)

#define __WARPCHECK_TEXTURE_READ(name)                                                                       \
  template <class T, int Shape, cudaTextureReadMode Mode, class... Coordinates>                              \
  __device__ inline typename __warpcheck_texel<T, Mode>::type name(const texture<T, Shape, Mode> &reference, \
                                                                   Coordinates... at) {                      \
    return name<typename __warpcheck_texel<T, Mode>::type>((const cudaTextureObject_t &)reference, at...);   \
  }
#define __WARPCHECK_TEXTURE_READS(name)                                                                      \
  __WARPCHECK_TEXTURE_READ(name) __WARPCHECK_TEXTURE_READ(name##Lod) __WARPCHECK_TEXTURE_READ(name##Grad)
__WARPCHECK_TEXTURE_READ(tex1Dfetch)
__WARPCHECK_TEXTURE_READS(tex1D)
__WARPCHECK_TEXTURE_READS(tex2D)
__WARPCHECK_TEXTURE_READS(tex3D)
__WARPCHECK_TEXTURE_READS(tex1DLayered)
__WARPCHECK_TEXTURE_READS(tex2DLayered)
__WARPCHECK_TEXTURE_READS(texCubemap)
__WARPCHECK_TEXTURE_READS(texCubemapLayered)

#define __WARPCHECK_SURFACE_ACCESS(name)                                                                     \
  template <class T, int Shape, class... Coordinates>                                                        \
  __device__ inline T name##read(const surface<void, Shape> &reference, Coordinates... at) {                 \
    return name##read<T>((const cudaSurfaceObject_t &)reference, at...);                                     \
  }                                                                                                          \
  template <class T, int Shape, class... Coordinates>                                                        \
  __device__ inline void name##read(T *value, const surface<void, Shape> &reference, Coordinates... at) {    \
    *value = name##read<T>(reference, at...);                                                                \
  }                                                                                                          \
  template <class T, int Shape, class... Coordinates>                                                        \
  __device__ inline void name##write(T value, const surface<void, Shape> &reference, Coordinates... at) {    \
    name##write(value, (const cudaSurfaceObject_t &)reference, at...);                                       \
  }
__WARPCHECK_SURFACE_ACCESS(surf1D)
__WARPCHECK_SURFACE_ACCESS(surf2D)
__WARPCHECK_SURFACE_ACCESS(surf3D)
__WARPCHECK_SURFACE_ACCESS(surf1DLayered)
__WARPCHECK_SURFACE_ACCESS(surf2DLayered)
__WARPCHECK_SURFACE_ACCESS(surfCubemap)
__WARPCHECK_SURFACE_ACCESS(surfCubemapLayered)

// Each has several forms, and none bears on a kernel's launch.
#define __WARPCHECK_BINDING(name)                                                                            \
  template <class... Arguments>                                                                              \
  __host__ cudaError_t name(const Arguments &...);
__WARPCHECK_BINDING(cudaBindTexture)
__WARPCHECK_BINDING(cudaBindTexture2D)
__WARPCHECK_BINDING(cudaBindTextureToArray)
__WARPCHECK_BINDING(cudaBindTextureToMipmappedArray)
__WARPCHECK_BINDING(cudaUnbindTexture)
__WARPCHECK_BINDING(cudaGetTextureAlignmentOffset)
__WARPCHECK_BINDING(cudaGetTextureReference)
__WARPCHECK_BINDING(cudaBindSurfaceToArray)
__WARPCHECK_BINDING(cudaGetSurfaceReference)
