cd treadle/build && exec ccache "${@#treadle/build/}"
