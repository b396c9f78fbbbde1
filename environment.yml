# binder/environment.yml is a copy of this file, because Binder reads only that one.
name: vectutor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget>=0.9.13
  - charset-normalizer>=3.4
  - comm>=0.1.3
  - executing>=2.3
  - ipython>=8.10
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - lark>=1.2.1
  - matplotlib-base>=3.10
  - ml_dtypes>=0.5
  - nbformat>=5.9
  - numpy>=2.0
  - pillow>=10.0
  - psutil>=5.9.4
  - nbval
  - pip
  - pip:
      - z3-solver>=4.13
      - ziglang>=0.17.1,<0.18; sys_platform == 'linux' or sys_platform == 'win32' or (sys_platform == 'darwin' and '19.' not in platform_release and '20.' not in platform_release and '21.' not in platform_release)
